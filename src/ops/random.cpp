#include "ops/random.hpp"

#include <mutex>

#include "core/recorder.hpp"
#include "core/runtime.hpp"
#include "ops/arith.hpp"
#include "ops/mersenne.hpp"

namespace kiln::ops {

using core::graph::Distribution;

struct RandomEngine::Stream : core::RandomStream {
    /// Shared by those copies that are Mersenne engines, and gone with the last.
    std::weak_ptr<MersenneTwister> twister;
};

RandomEngine::RandomEngine(Kind kind, std::uint64_t seed) : stream_(std::make_shared<Stream>()) {
    setSeed(seed);
    setKind(kind);
}

RandomEngine::RandomEngine(const RandomEngine& other) : stream_(other.stream_) { setKind(other.kind()); }

RandomEngine& RandomEngine::byDefault() {
    const core::Recorder::Pause pause;                              // Its first use may be in a step.
    static auto* const engine = new RandomEngine(Kind::philox, 0);  // outlives users' statics
    return *engine;
}

RandomEngine::Kind RandomEngine::kind() const {
    const std::scoped_lock lock(stream_->mutex);
    return kind_;
}

void RandomEngine::setKind(Kind kind) {
    const std::scoped_lock lock(stream_->mutex);
    if (kind == Kind::mersenne) {
        twister_ = stream_->twister.lock();
        if (!twister_) stream_->twister = twister_ = std::make_shared<MersenneTwister>(stream_->seed);
    } else {
        twister_.reset();
    }
    kind_ = kind;
}

std::uint64_t RandomEngine::seed() const {
    const std::scoped_lock lock(stream_->mutex);
    return stream_->seed;
}

void RandomEngine::setSeed(std::uint64_t seed) {
    core::Recorder::forbid("sets a seed, or makes a random engine");
    const std::scoped_lock lock(stream_->mutex);
    if (const auto twister = stream_->twister.lock()) *twister = MersenneTwister(seed);
    stream_->seed = seed;
    stream_->counter = 0;
}

Array RandomEngine::uniform(const Dims& dims, Type type) { return draw(Distribution::uniform, dims, type); }

Array RandomEngine::normal(const Dims& dims, Type type) {
    if (!isFloating(type)) fail(Status::type, "type is ", type, ", but normal numbers are floating-point");
    return draw(Distribution::normal, dims, type);
}

Array RandomEngine::draw(Distribution distribution, const Dims& dims, Type type) {
    checkDims(dims);
    if (dims.elements() == 0) return Array::empty(type);
    core::Device& device = core::activeDevice();
    std::unique_lock lock(stream_->mutex);
    if (kind_ == Kind::mersenne) {
        core::Recorder::forbid("draws from a Mersenne engine; use Philox or Threefry");
        return twister_->draw(device, distribution, type, dims);
    }
    const auto generator = kind_ == Kind::philox ? core::Generator::philox : core::Generator::threefry;
    const std::uint64_t start = stream_->counter;
    lock.unlock();
    const Type computed = distribution == Distribution::normal ? promote(type, Type::f32) : type;
    const Array drawn = core::graph::draw(device, generator, distribution, computed, dims, stream_);
    try {
        return cast(drawn, type);
    } catch (...) {
        // Under memory pressure a cast runs at once. The blocks go back, unless another draw has followed.
        const std::uint64_t blocks = core::ceilDiv(dims.elements(), core::drawsInBlock(computed));
        lock.lock();
        if (core::Recorder::active() == nullptr && stream_->counter == start + blocks)
            stream_->counter = start;
        throw;
    }
}

}  // namespace kiln::ops
