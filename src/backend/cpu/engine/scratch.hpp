#pragma once

#include <cstddef>
#include <memory>

namespace kiln::cpu {

/// Uninitialised memory that starts on a cache line.
class Scratch {
public:
    // An aligned allocation would miss the allocator's per-thread cache.
    explicit Scratch(std::size_t bytes) : block_(new std::byte[bytes + cacheLine]) {
        void* start = block_.get();
        std::size_t room = bytes + cacheLine;
        data_ = static_cast<std::byte*>(std::align(cacheLine, bytes, start, room));
    }

    std::byte* data() const { return data_; }

    static constexpr std::size_t cacheLine = 64;

private:
    std::unique_ptr<std::byte[]> block_;
    std::byte* data_;
};

}  // namespace kiln::cpu
