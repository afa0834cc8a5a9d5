#pragma once

#include <cstddef>
#include <memory>
#include <span>

namespace kiln::cpu {

/// Uninitialised memory that starts on a cache line.
class Scratch {
public:
    static constexpr std::size_t cacheLine = 64;

    /// Takes `spare`, which is aligned, if that is enough.
    explicit Scratch(std::size_t bytes, std::span<std::byte> spare = {}) : data_(spare.data()) {
        if (bytes <= spare.size()) return;
        // An aligned allocation would miss the allocator's per-thread cache.
        std::size_t room = bytes + cacheLine;
        block_ = std::make_unique_for_overwrite<std::byte[]>(room);
        void* start = block_.get();
        data_ = static_cast<std::byte*>(std::align(cacheLine, bytes, start, room));
    }

    std::byte* data() const { return data_; }

private:
    std::unique_ptr<std::byte[]> block_;
    std::byte* data_;
};

}  // namespace kiln::cpu
