// Random arrays, and the engines that they come from.
#pragma once

#include <cstdint>
#include <memory>

#include "core/graph.hpp"
#include "ops/common.hpp"

namespace kiln::ops {

class MersenneTwister;

/// Belongs to no device: a draw goes to the active one, and continues the stream. Any threads may share one.
/// As in ArrayFire, copies share the seed and the place in the stream, and each has its own kind.
class RandomEngine {
public:
    /// The values are those of af_random_engine_type.
    enum class Kind { philox = 100, threefry = 200, mersenne = 300 };

    RandomEngine(Kind kind, std::uint64_t seed);
    RandomEngine(const RandomEngine& other);
    RandomEngine& operator=(const RandomEngine&) = delete;

    /// The one that all threads and backends use unless they are given another.
    static RandomEngine& byDefault();

    Kind kind() const;
    void setKind(Kind kind);
    std::uint64_t seed() const;
    /// Restarts the stream of every kind.
    void setSeed(std::uint64_t seed);

    Array uniform(const Dims& dims, Type type);
    Array normal(const Dims& dims, Type type);

private:
    struct Stream;

    Array draw(core::graph::Distribution distribution, const Dims& dims, Type type);

    /// Its mutex guards the other members too.
    const std::shared_ptr<Stream> stream_;
    Kind kind_ = Kind::philox;
    /// Held only while the kind is Mersenne, since it takes device memory.
    std::shared_ptr<MersenneTwister> twister_;
};

}  // namespace kiln::ops
