#include <af/backend.h>
#include <af/util.h>

#include <algorithm>
#include <limits>

#include "mpi/wire.hpp"

namespace kiln::mpi {
namespace {

/// MPI counts in int. Far smaller pieces are as fast, and bound the memory that a reduction takes inside MPI,
/// where running out of it would end the job.
void inPieces(std::size_t bytes, const auto& carry) {
    constexpr std::size_t pieceBytes = std::size_t{1} << 25U;
    for (std::size_t done = 0; done < bytes; done += pieceBytes)
        carry(done, static_cast<int>(std::min(pieceBytes, bytes - done)));
}

MPI_Datatype mpiTypeOf(af::dtype type) {
    switch (type) {
        case s8: return MPI_INT8_T;
        case u8: return MPI_UINT8_T;
        case s32: return MPI_INT32_T;
        case u32: return MPI_UINT32_T;
        case s64: return MPI_INT64_T;
        case u64: return MPI_UINT64_T;
        case f32: return MPI_FLOAT;
        case f64: return MPI_DOUBLE;
        case c32: return MPI_C_FLOAT_COMPLEX;
        case c64: return MPI_C_DOUBLE_COMPLEX;
        default: fail(Status::internal, "MPI cannot reduce type ", type);
    }
}

MPI_Op mpiOpOf(af::binaryOp op) {
    return op == AF_BINARY_ADD   ? MPI_SUM
           : op == AF_BINARY_MUL ? MPI_PROD
           : op == AF_BINARY_MIN ? MPI_MIN
                                 : MPI_MAX;
}

class MpiWire final : public Wire {
public:
    explicit MpiWire(Team& team) : team_(team) {}

    bool reachesActiveDevice() const override { return af::getActiveBackend() == AF_BACKEND_CPU; }

    void allReduce(const std::byte* from, std::byte* to, std::size_t count, af::dtype type,
                   af::binaryOp op) override {
        MPI_Datatype element = mpiTypeOf(type);
        const auto size = static_cast<int>(af::getSizeOf(type));
        team_.agree();
        inPieces(count * size, [&](std::size_t done, int bytes) {
            check(MPI_Allreduce(from + done, to + done, bytes / size, element, mpiOpOf(op), team_.comm()));
        });
        team_.traffic.throughMpi += count * size;
    }

    void broadcast(std::byte* data, std::size_t bytes, int root) override {
        team_.agree();
        spread({root, data, bytes});
    }

    void allGather(const std::byte* own, std::span<const Packet> all) override {
        const Packet& mine = all[team_.rank()];
        std::byte* const first = all.front().data;
        if (all.back().data + all.back().bytes - first > std::numeric_limits<int>::max()) {
            std::copy_n(own, mine.bytes, mine.data);
            team_.agree();
            for (const Packet& packet : all) spread(packet);
            return;
        }
        std::vector<int> counts;
        std::vector<int> offsets;
        for (const Packet& packet : all) {
            counts.push_back(static_cast<int>(packet.bytes));
            offsets.push_back(static_cast<int>(packet.data - first));
        }
        team_.agree();
        check(MPI_Allgatherv(own, counts[team_.rank()], MPI_BYTE, first, counts.data(), offsets.data(),
                             MPI_BYTE, team_.comm()));
        team_.traffic.throughMpi += mine.bytes;
    }

    void exchange(std::span<const Packet> sends, std::span<const Packet> receives) override {
        std::size_t pieces = 0;
        for (const std::span packets : {sends, receives}) {
            for (const Packet& packet : packets) inPieces(packet.bytes, [&](std::size_t, int) { ++pieces; });
        }
        std::vector<MPI_Request> requests(pieces);
        team_.agree();

        // Messages between two ranks keep their order, so one tag serves for all.
        MPI_Request* next = requests.data();
        const auto post = [&](auto start, const Packet& packet) {
            inPieces(packet.bytes, [&](std::size_t done, int bytes) {
                check(start(packet.data + done, bytes, MPI_BYTE, packet.peer, 0, team_.comm(), next++));
            });
        };
        for (const Packet& packet : receives) post(MPI_Irecv, packet);
        for (const Packet& packet : sends) {
            post(MPI_Isend, packet);
            if (packet.peer != team_.rank()) team_.traffic.throughMpi += packet.bytes;
        }
        check(MPI_Waitall(static_cast<int>(pieces), requests.data(), MPI_STATUSES_IGNORE));
    }

private:
    void spread(const Packet& packet) {
        inPieces(packet.bytes, [&](std::size_t done, int bytes) {
            check(MPI_Bcast(packet.data + done, bytes, MPI_BYTE, packet.peer, team_.comm()));
        });
        if (packet.peer == team_.rank()) team_.traffic.throughMpi += packet.bytes;
    }

    Team& team_;
};

}  // namespace

std::unique_ptr<Wire> makeMpiWire(Team& team) { return std::make_unique<MpiWire>(team); }

}  // namespace kiln::mpi
