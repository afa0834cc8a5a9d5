// NCCL and the driver are loaded when they are asked for, so the library also runs where there is no GPU.
#include "mpi/wire.hpp"

#ifdef KILN_HAS_NCCL
#include <af/backend.h>
#include <af/cuda.h>
#include <af/device.h>
#include <af/util.h>
#include <cuda.h>
#include <dlfcn.h>
#include <nccl.h>

#include <map>

namespace kiln::mpi {
namespace {

/// Never closed, since NCCL's threads outlive its communicators.
class Library {
public:
    explicit Library(const char* name) : name_(name), handle_(dlopen(name, RTLD_NOW | RTLD_LOCAL)) {
        if (!handle_)
            fail(Status::loadLibrary, dlerror(), "; install it, or add its folder to LD_LIBRARY_PATH");
    }

    template <class Function>
    Function* find(const char* symbol) const {
        void* address = dlsym(handle_, symbol);
        if (!address) fail(Status::loadSymbol, name_, " is too old: it lacks ", symbol);
        return reinterpret_cast<Function*>(address);
    }

private:
    const char* name_;
    void* handle_;
};

#define KILN_IMPORT(name) decltype(::name)* const name = library.find<decltype(::name)>(#name)

struct Driver {
    Library library{"libcuda.so.1"};
    KILN_IMPORT(cuDeviceGet);
    KILN_IMPORT(cuDeviceGetUuid_v2);
};

struct Nccl {
    Library library{"libnccl.so.2"};
    KILN_IMPORT(ncclGetUniqueId);
    KILN_IMPORT(ncclCommInitRank);
    KILN_IMPORT(ncclCommAbort);
    KILN_IMPORT(ncclCommGetAsyncError);
    KILN_IMPORT(ncclGetErrorString);
    KILN_IMPORT(ncclGroupStart);
    KILN_IMPORT(ncclGroupEnd);
    KILN_IMPORT(ncclAllReduce);
    KILN_IMPORT(ncclBroadcast);
    KILN_IMPORT(ncclSend);
    KILN_IMPORT(ncclRecv);
};

#undef KILN_IMPORT

/// NCCL refuses two ranks on one GPU too, but tells only those two.
void checkGpusDiffer(Team& team) {
    const Driver driver;
    CUdevice device = 0;
    CUuuid uuid{};
    if (driver.cuDeviceGet(&device, afcu::getNativeId(af::getDevice())) != CUDA_SUCCESS ||
        driver.cuDeviceGetUuid_v2(&uuid, device) != CUDA_SUCCESS) {
        fail(Status::driver, "the driver cannot identify its GPU");
    }
    const auto uuids = team.gather(std::to_array(uuid.bytes));
    std::map<std::array<char, sizeof uuid>, int> owners;
    for (int rank = 0; rank < team.size(); ++rank) {
        if (const int owner = owners.try_emplace(uuids[rank], rank).first->second; owner != rank) {
            team.blame(rank, Status::device, "it shares a GPU with rank ", owner,
                       ", but NCCL needs one for each rank; kiln::mpi::selectDevice chooses among those of a "
                       "machine");
        }
    }
}

ncclDataType_t ncclTypeOf(af::dtype type) {
    switch (type) {
        case s8: return ncclInt8;
        case u8: return ncclUint8;
        case s32: return ncclInt32;
        case u32: return ncclUint32;
        case s64: return ncclInt64;
        case u64: return ncclUint64;
        case f32: return ncclFloat32;
        case f64: return ncclFloat64;
        default: fail(Status::internal, "NCCL cannot reduce type ", type);
    }
}

ncclRedOp_t ncclOpOf(af::binaryOp op) {
    return op == AF_BINARY_ADD   ? ncclSum
           : op == AF_BINARY_MUL ? ncclProd
           : op == AF_BINARY_MIN ? ncclMin
                                 : ncclMax;
}

class NcclWire final : public Wire {
public:
    explicit NcclWire(Team& team) : team_(team) {
        // NCCL takes CUDA's current device, which this sets.
        af::setDevice(device_);
        ncclUniqueId id{};
        if (team.rank() == 0) require(nccl_.ncclGetUniqueId(&id));
        require(nccl_.ncclCommInitRank(&comm_, team.size(), team.share(id, 0), team.rank()));
    }
    NcclWire(const NcclWire&) = delete;
    NcclWire& operator=(const NcclWire&) = delete;
    // No work is left, and unlike ncclCommDestroy this does not wait for the other ranks.
    ~NcclWire() override { nccl_.ncclCommAbort(comm_); }

    bool reachesActiveDevice() const override {
        return af::getActiveBackend() == AF_BACKEND_CUDA && af::getDevice() == device_;
    }

    void allReduce(const std::byte* from, std::byte* to, std::size_t count, af::dtype type,
                   af::binaryOp op) override {
        const ncclDataType_t element = ncclTypeOf(type);
        inGroup([&](cudaStream_t stream) {
            require(nccl_.ncclAllReduce(from, to, count, element, ncclOpOf(op), comm_, stream));
        });
        team_.traffic.throughNccl += count * af::getSizeOf(type);
    }

    void broadcast(std::byte* data, std::size_t bytes, int root) override {
        inGroup([&](cudaStream_t stream) { spread(data, {root, data, bytes}, stream); });
    }

    /// ncclAllGather needs the same size on every rank.
    void allGather(const std::byte* own, std::span<const Packet> all) override {
        inGroup([&](cudaStream_t stream) {
            for (const Packet& packet : all) spread(own, packet, stream);
        });
    }

    void exchange(std::span<const Packet> sends, std::span<const Packet> receives) override {
        inGroup([&](cudaStream_t stream) {
            const auto post = [&](auto start, const Packet& packet) {
                if (packet.bytes > 0)
                    require(start(packet.data, packet.bytes, ncclUint8, packet.peer, comm_, stream));
            };
            for (const Packet& packet : receives) post(nccl_.ncclRecv, packet);
            for (const Packet& packet : sends) {
                post(nccl_.ncclSend, packet);
                if (packet.peer != team_.rank()) team_.traffic.throughNccl += packet.bytes;
            }
        });
    }

private:
    void require(ncclResult_t result) const {
        if (result != ncclSuccess)
            fail(Status::runtime, "NCCL has failed: ", nccl_.ncclGetErrorString(result));
    }

    void spread(const std::byte* own, const Packet& packet, cudaStream_t stream) {
        if (packet.bytes == 0) return;
        require(nccl_.ncclBroadcast(own, packet.data, packet.bytes, ncclUint8, packet.peer, comm_, stream));
        if (packet.peer == team_.rank()) team_.traffic.throughNccl += packet.bytes;
    }

    /// On Kiln's stream, and so after the work that made the arrays.
    void inGroup(const std::function<void(cudaStream_t)>& enqueue) {
        cudaStream_t stream = afcu::getStream(device_);
        team_.agree();
        require(nccl_.ncclGroupStart());
        try {
            enqueue(stream);
        } catch (...) {
            nccl_.ncclGroupEnd();
            throw;
        }
        require(nccl_.ncclGroupEnd());
        af::sync();
        ncclResult_t outcome = ncclSuccess;
        require(nccl_.ncclCommGetAsyncError(comm_, &outcome));
        require(outcome);
    }

    Team& team_;
    Nccl nccl_;
    int device_ = af::getDevice();
    ncclComm_t comm_ = nullptr;
};

}  // namespace

std::unique_ptr<Wire> makeNcclWire(Team& team) {
    checkGpusDiffer(team);
    return std::make_unique<NcclWire>(team);
}

}  // namespace kiln::mpi
#else
std::unique_ptr<kiln::mpi::Wire> kiln::mpi::makeNcclWire(Team& /*team*/) {
    fail(Status::notConfigured, "libkiln_mpi was built without NCCL, whose nccl.h was not found");
}
#endif
