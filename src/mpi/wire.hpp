// What carries bytes between ranks: MPI those of the host, and NCCL those of GPUs.
#pragma once

#include <cstddef>

#include "mpi/team.hpp"

namespace kiln::mpi {

/// Bytes for one other rank, or from it.
struct Packet {
    int peer;
    std::byte* data;
    std::size_t bytes;
};

/// Each function prepares, calls Team::agree, and returns when the bytes have arrived.
class Wire {
public:
    virtual ~Wire() = default;

    /// Whether it reads and writes the active device's memory.
    virtual bool reachesActiveDevice() const = 0;
    /// `type` is s8, u8, or a real one of 32 or 64 bits.
    virtual void allReduce(const std::byte* from, std::byte* to, std::size_t count, af::dtype type,
                           af::binaryOp op) = 0;
    virtual void broadcast(std::byte* data, std::size_t bytes, int root) = 0;
    /// `all` has a packet from each rank, and they lie end to end.
    virtual void allGather(const std::byte* own, std::span<const Packet> all) = 0;
    virtual void exchange(std::span<const Packet> sends, std::span<const Packet> receives) = 0;
};

/// Its allReduce also takes complex sums and products.
std::unique_ptr<Wire> makeMpiWire(Team& team);
/// Collective. On the active device, which must be a GPU that no other rank has.
std::unique_ptr<Wire> makeNcclWire(Team& team);

}  // namespace kiln::mpi
