#pragma once

#include "backend/cpu/engine/plan.hpp"

namespace kiln::cpu {

/// Chooses the streams and strips of a plan whose steps are complete.
void planPrefetching(Plan& plan);

/// Asks the cache for the next tile, a few lines at a time, while the steps work on this one. Without it,
/// memory would be idle during every step that reads and writes only scratch values.
class Prefetcher {
public:
    explicit Prefetcher(const Plan& plan) : plan_(plan), streams_(plan.streams.size()) {}

    /// Sinks take their tiles in different orders, but each at even steps. So the next is taken to lie as far
    /// on as this one lies from the last; a wrong guess only wastes some bandwidth.
    void aimBeyond(const Tile& tile) {
        for (std::size_t i = 0; i < streams_.size(); ++i) {
            const core::Access& access = plan_.streams[i];
            const std::uintptr_t start = numberOf(addressOf(access, access.map(tile.origin)));
            const std::uintptr_t bytes = tile.points * sizeOf(access.type);
            Stream& stream = streams_[i];
            stream.next = start + (stream.latest != 0 ? start - stream.latest : bytes);
            stream.end = stream.next + bytes;
            stream.latest = start;
        }
        turn_ = 0;
    }

    void fetchSome() {
        if (turn_ == streams_.size()) return;
        Stream& stream = streams_[turn_];
        const std::uintptr_t end = std::min(stream.end, stream.next + plan_.bytesToFetch);
        prefetch(stream.next, end - stream.next);
        stream.next = end;
        if (end == stream.end) ++turn_;
    }

private:
    struct Stream {
        std::uintptr_t latest;
        std::uintptr_t next;
        std::uintptr_t end;
    };

    const Plan& plan_;
    core::SmallVector<Stream, 8> streams_;
    std::size_t turn_ = 0;
};

}  // namespace kiln::cpu
