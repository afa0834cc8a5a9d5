#include "ops/random.hpp"

#include <mutex>

#include "core/graph.hpp"
#include "core/runtime.hpp"
#include "ops/arith.hpp"

namespace kiln::ops {
namespace {

namespace graph = core::graph;

struct Stream {
    std::mutex mutex;
    std::uint64_t seed = 0;
    std::uint64_t counter = 0;
};
constinit Stream stream;

Array draw(graph::Distribution distribution, const Dims& dims, Type type) {
    checkDims(dims);
    if (dims.elements() == 0) return Array::empty(type);
    constexpr Index blockBytes = 16;
    const std::scoped_lock lock(stream.mutex);
    Array drawn = graph::draw(core::activeDevice(), core::Generator::philox, distribution, type, dims,
                              stream.seed, stream.counter);
    stream.counter += core::ceilDiv(static_cast<Index>(drawn.bytes()), blockBytes);
    return drawn;
}

}  // namespace

Array randomUniform(const Dims& dims, Type type) { return draw(graph::Distribution::uniform, dims, type); }

Array randomNormal(const Dims& dims, Type type) {
    if (!isFloating(type)) fail(Status::type, "type is ", type, ", but normal numbers are floating-point");
    return cast(draw(graph::Distribution::normal, dims, promote(type, Type::f32)), type);
}

void setSeed(std::uint64_t seed) {
    const std::scoped_lock lock(stream.mutex);
    stream.seed = seed;
    stream.counter = 0;
}

std::uint64_t seed() {
    const std::scoped_lock lock(stream.mutex);
    return stream.seed;
}

}  // namespace kiln::ops
