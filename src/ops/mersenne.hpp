// The Mersenne twister, as array code: many MT19937 streams side by side on a device.
#pragma once

#include <cstdint>

#include "core/graph.hpp"
#include "ops/common.hpp"

namespace kiln::ops {

/// Gives the first word of every stream, then the second of every stream, and so on. A twister starts on the
/// device of its first draw, and moves to that of each later one. One thread at a time may use it.
class MersenneTwister {
public:
    /// Takes no memory until the first draw.
    explicit MersenneTwister(std::uint64_t seed) : seed_(seed) {}

    /// Queued at the call. `dims` is not empty, and only floating types are normal.
    Array draw(core::Device& device, core::graph::Distribution distribution, Type type, const Dims& dims);

private:
    void start(core::Device& device);
    /// Copies only the words that have been computed.
    void moveWindowTo(core::Device& device);
    /// Computes words until there are `count`.
    void extendTo(Index count);
    /// Makes room when all words have been drawn, keeping those that the next ones depend on.
    void rewind();
    Array wordsAt(Index first, Index count) const;
    void store(Index first, const Array& words);

    std::uint64_t seed_;
    /// A window on the streams, interleaved and not yet tempered.
    Array words_;
    /// Places in the window: the first word not yet drawn, and the first not yet computed.
    Index drawn_ = 0;
    Index computed_ = 0;
};

}  // namespace kiln::ops
