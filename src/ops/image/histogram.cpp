#include "ops/image/histogram.hpp"

#include <cmath>

#include "core/graph.hpp"
#include "core/sinks.hpp"
#include "ops/image/pixels.hpp"
#include "ops/interpolate.hpp"
#include "ops/operators.hpp"
#include "ops/rearrange.hpp"
#include "ops/reduce.hpp"
#include "ops/scan.hpp"

namespace kiln::ops {
namespace {

/// f32, unless that would round the pixels, or could not tell the bins apart.
Type typeOfBinning(Type pixels, Index bins, double low, double high) {
    constexpr Index mostBins = 1 << 16;
    const double width = std::abs(high - low) / static_cast<double>(bins);
    const bool suitsRange = std::max(std::abs(low), std::abs(high)) < 1e37 && (width == 0 || width > 1e-37);
    return (pixels == Type::f32 || sizeOf(pixels) < 4) && bins <= mostBins && suitsRange ? Type::f32
                                                                                         : Type::f64;
}

/// The whole part, as one of 0 to `count` - 1.
Array levelOf(const Array& value, Index count) {
    return clamped(cast(value, sampleType(count)), 0, count - 1);
}

}  // namespace

Array histogram(const Array& in, Index bins, double low, double high) {
    checkReal(in, "in");
    if (in.isEmpty()) return Array::empty(Type::u32);
    if (bins < 1) fail(Status::argument, "nbins is ", bins, ", but must be at least 1");
    if (!std::isfinite(high - low))
        fail(Status::argument, "minval is ", low, " and maxval is ", high,
             ", but their distance must be finite");
    const Dims& dims = in.dims();
    if (dims[0] * dims[1] > scalar::highest<scalar::u32>())
        fail(Status::size, "in is ", dims, ", and u32 cannot count the elements of a plane");
    const Dims counted(bins, 1, dims[2], dims[3]);
    checkDims(counted, "the result");

    const Array values = cast(in, typeOfBinning(in.type(), bins, low, high));
    const Array bin = levelOf((values - low) / ((high - low) / static_cast<double>(bins)), bins);
    const Array ones = isFloating(in.type()) ? cast(binary(Op::equal, values, values), Type::u32)
                                             : constantLike(in, Scalar(scalar::u32{1}));
    Array counts = core::graph::constant(*in.device(), Scalar(scalar::u32{0}), counted);
    core::scatter(counts, {{0, {0, 0, bins, bins * dims[2]}}, bin}, ones, core::Combiner::Sum);
    return counts;
}

Array histogram(const Array& in, Index bins) {
    checkReal(in, "in");
    if (in.isEmpty()) return histogram(in, bins, 0, 0);
    // Infinities go to the outer bins, and have no say in the range.
    const Array finite = isFloating(in.type()) ? replaced(in, unary(Op::isInf, in), std::nan("")) : in;
    const std::array ends{reduceAll(Reduction::min, finite), reduceAll(Reduction::max, finite)};
    core::evaluate(ends);
    const auto low = firstElement(ends[0]).as<double>();
    const auto high = firstElement(ends[1]).as<double>();
    return low <= high ? histogram(in, bins, low, high) : histogram(in, bins, 0, 0);
}

Array equalized(Array in, Array counts) {
    checkReal(in, "in");
    checkReal(counts, "hist");
    checkNotEmpty(counts, "hist", "bins");
    checkVector(counts, "hist");
    if (in.isEmpty()) return in;
    colocate({&in, &counts});

    const Index levels = counts.elements();
    const Array running = scan(Reduction::sum, cast(flat(counts), Type::f64), 0);
    const Array above = running - slices(running, 0, 0, 1);
    const Array range = slices(above, 0, levels - 1, 1);
    const Array table = cast(replaced(above * (levels - 1) / range, !range, 0), in.type());
    table.evaluate();
    return reshape(takeAlong(table, 0, flat(levelOf(in, levels))), in.dims());
}

}  // namespace kiln::ops
