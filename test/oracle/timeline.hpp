// The oracle does its work at the call, but keeps account of what a GPU's streams would guarantee.
#pragma once

#include <cstddef>
#include <map>
#include <mutex>

namespace kiln::oracle {

/// For each stream, how many of its calls are sure to be over.
using Clock = std::map<int, long>;

/// The order among one device's streams, by vector clocks.
class Timeline {
public:
    int addStream();
    void addBlock(const void* block, std::size_t bytes);
    /// Waits for all streams.
    void removeBlock(const void* block);

    /// Begins a call.
    void tick(int stream);
    /// Throws if the call could overlap another stream's use of the block, and one of them writes.
    void access(int stream, const void* address, bool writes);

    Clock now(int stream);
    void holdUp(int stream, const Clock& point);
    void hostWaits(const Clock& point);
    bool isDone(const Clock& point);
    /// The calls that the host has not waited for.
    long unfinished();

private:
    struct Block {
        std::size_t bytes;
        Clock writes{};
        Clock uses{};
    };

    std::mutex mutex_;
    std::map<int, Clock> streams_;
    Clock host_;
    std::map<const std::byte*, Block> blocks_;
};

}  // namespace kiln::oracle
