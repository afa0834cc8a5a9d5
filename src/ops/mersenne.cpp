#include "ops/mersenne.hpp"

#include <algorithm>
#include <cmath>
#include <limits>
#include <numbers>
#include <random>

#include "core/scheduler.hpp"
#include "ops/arith.hpp"
#include "ops/create.hpp"

namespace kiln::ops {
namespace {

namespace graph = core::graph;
using graph::Distribution;
using Standard = std::mt19937;

constexpr Index streams = 1024;
constexpr Index stateWords = streams * Standard::state_size;
constexpr Index shiftWords = streams * Standard::shift_size;
/// A word depends on none of this many before it, so one launch computes them all.
constexpr Index roundWords = stateWords - shiftWords;
constexpr Index windowWords = stateWords + 8 * roundWords;
/// The streams' states are Philox words from this block on, which no Philox engine reaches. Seeds of 32 bits
/// would give two engines a stream in common once in 4096 pairs.
constexpr std::uint64_t seedingBlock = std::uint64_t{1} << 63U;

template <class Number>
Array apply(Op op, const Array& lhs, Number rhs) {
    return binary(op, lhs, filledLike(lhs, rhs));
}

/// The word that follows a whole state, from the state's first two and the one `shift_size` along.
Array twist(const Array& first, const Array& second, const Array& shifted) {
    constexpr std::uint32_t lowBits = (1U << Standard::mask_bits) - 1;
    const Array joined =
        binary(Op::bitOr, apply(Op::bitAnd, first, ~lowBits), apply(Op::bitAnd, second, lowBits));
    const Array feedback = apply(Op::mul, apply(Op::bitAnd, second, 1), Standard::xor_mask);
    return binary(Op::bitXor, binary(Op::bitXor, shifted, apply(Op::shiftRight, joined, 1)), feedback);
}

Array temper(Array word) {
    const auto mix = [&](const Array& bits) { word = binary(Op::bitXor, word, bits); };
    mix(apply(Op::shiftRight, word, Standard::tempering_u));
    mix(apply(Op::bitAnd, apply(Op::shiftLeft, word, Standard::tempering_s), Standard::tempering_b));
    mix(apply(Op::bitAnd, apply(Op::shiftLeft, word, Standard::tempering_t), Standard::tempering_c));
    mix(apply(Op::shiftRight, word, Standard::tempering_l));
    return word;
}

/// Makes an element of each column of a matrix of words, taking its rows in turn.
class Sampler {
public:
    explicit Sampler(Array words) : words_(std::move(words)) {}

    static Index wordsFor(Distribution distribution, Type type) {
        const Index perUniform = core::ceilDiv(static_cast<Index>(sizeOf(type)), sizeof(scalar::u32));
        return distribution == Distribution::normal ? 2 * perUniform : perUniform;
    }

    Array next(Distribution distribution, Type type) {
        if (!isComplex(type)) return distribution == Distribution::normal ? normal(type) : uniform(type);
        const Array real = next(distribution, info(type).part);
        return binary(Op::makeComplex, real, next(distribution, info(type).part));
    }

private:
    Array word() { return graph::view(words_, Dims(words_.dims()[1]), {row_++, {words_.dims()[0]}}); }

    /// The highest bits of one word, or of two with the low one first.
    Array bits(int count) {
        if (count <= 32) return count == 32 ? word() : apply(Op::shiftRight, word(), 32 - count);
        const Array low = cast(word(), Type::u64);
        const Array both = binary(Op::bitOr, low, apply(Op::shiftLeft, cast(word(), Type::u64), 32));
        return count == 64 ? both : apply(Op::shiftRight, both, 64 - count);
    }

    Array uniform(Type type) {
        const Array whole = cast(bits(info(type).digits), type);
        return isFloating(type) ? apply(Op::mul, whole, std::ldexp(1.0, -info(type).digits)) : whole;
    }

    /// Box and Muller's transform. Its second result is dropped, so that each element stands alone.
    Array normal(Type type) {
        const Type computed = promote(type, Type::f32);
        const Array aboveZero = apply(Op::add, unary(Op::negate, uniform(computed)), 1);
        const Array radius = unary(Op::sqrt, apply(Op::mul, unary(Op::log, aboveZero), -2.0));
        const Array angle = apply(Op::mul, apply(Op::sub, uniform(computed), 0.5), 2 * std::numbers::pi);
        return cast(binary(Op::mul, radius, unary(Op::cos, angle)), type);
    }

    Array words_;
    Index row_ = 0;
};

}  // namespace

Array MersenneTwister::draw(core::Device& device, Distribution distribution, Type type, const Dims& dims) {
    Array out = Array::allocate(device, type, dims);
    if (computed_ == 0) start(device);
    if (words_.device() != &device) moveWindowTo(device);

    // Skipping a few words keeps every element from straddling the end of the window.
    const Index width = Sampler::wordsFor(distribution, type);
    drawn_ = core::roundUp(drawn_, width);
    for (Index done = 0; done < dims.elements();) {
        if (drawn_ == windowWords) rewind();
        const Index count = std::min(dims.elements() - done, (windowWords - drawn_) / width);
        extendTo(drawn_ + count * width);
        Sampler sampler(temper(graph::view(words_, Dims(width, count), {drawn_, {1, width}})));
        out.assign({done, {1}}, sampler.next(distribution, type));
        drawn_ += count * width;
        done += count;
    }
    return out;
}

void MersenneTwister::start(core::Device& device) {
    words_ = Array::allocate(device, Type::u32, Dims(windowWords));
    const auto seeds = std::make_shared<core::RandomStream>();
    seeds->seed = seed_;
    seeds->counter = seedingBlock;
    store(0, graph::draw(device, core::Generator::philox, Distribution::uniform, Type::u32, Dims(stateWords),
                         seeds));
    drawn_ = computed_ = stateWords;
}

void MersenneTwister::moveWindowTo(core::Device& device) {
    Array window = Array::allocate(device, Type::u32, Dims(windowWords));
    window.assign({0, {1}}, moveTo(wordsAt(0, computed_), device));
    words_ = std::move(window);
}

void MersenneTwister::extendTo(Index count) {
    for (; computed_ < count; computed_ += roundWords) {
        const auto lagging = [&](Index offset) {
            return wordsAt(computed_ - stateWords + offset, roundWords);
        };
        store(computed_, twist(lagging(0), lagging(streams), lagging(shiftWords)));
    }
}

void MersenneTwister::rewind() {
    store(0, wordsAt(windowWords - stateWords, stateWords));
    drawn_ = computed_ = stateWords;
}

Array MersenneTwister::wordsAt(Index first, Index count) const {
    return graph::view(words_, Dims(count), {first, {1}});
}

// What is stored never overlaps what it reads. An assignment cannot know that, and would make a copy first.
void MersenneTwister::store(Index first, const Array& words) {
    core::storeInto(words_.storage(core::Use::write).data(), {first, {1}}, words.node());
}

}  // namespace kiln::ops
