// A layer is a matrix product of the signal's patches, one in each row, with the filters.
#include "ops/layer.hpp"

#include <algorithm>
#include <numeric>

#include "core/graph.hpp"
#include "ops/blas.hpp"
#include "ops/operators.hpp"
#include "ops/rearrange.hpp"
#include "ops/reduce.hpp"

namespace kiln::ops {
namespace {

namespace graph = core::graph;
using core::Layout;

/// The patches hold each sample many times over, so only about this many elements of them exist at once.
constexpr Index elementsAtOnce = Index{1} << 25;
constexpr Index largestSpacing = Index{1} << 24;

Index reachOf(const Dims& filter, const Spacing& spacing, int axis) {
    return (filter[axis] - 1) * spacing.dilation[axis];
}

void checkSpacing(const std::array<Index, 2>& values, Index least, const char* argument) {
    if (std::ranges::min(values) >= least && std::ranges::max(values) <= largestSpacing) return;
    fail(Status::argument, argument, " is ", values[0], " and ", values[1], ", but each must be ", least,
         " to ", largestSpacing);
}

Dims outputDims(const Array& signal, const Array& filter, const Spacing& spacing) {
    checkSpacing(spacing.stride, 1, "stride");
    checkSpacing(spacing.padding, 0, "padding");
    checkSpacing(spacing.dilation, 1, "dilation");
    checkRealFloating(signal.type(), "signal");
    if (signal.type() != filter.type())
        fail(Status::differentTypes, "types differ: signal is ", signal.type(), ", filter is ",
             filter.type());
    if (signal.dims()[2] != filter.dims()[2]) {
        fail(Status::size, "channels differ along axis 2: signal is ", signal.dims(), ", filter is ",
             filter.dims());
    }
    if (signal.isEmpty() || filter.isEmpty()) return Dims(0);
    Dims dims(0, 0, filter.dims()[3], signal.dims()[3]);
    for (const int axis : {0, 1}) {
        const Index room = signal.dims()[axis] + 2 * spacing.padding[axis] - 1;
        if (filter.dims()[axis] - 1 > room / spacing.dilation[axis]) {
            fail(Status::size, "filter is ", filter.dims(),
                 ", and once dilated does not fit into the padded signal, which is ", signal.dims());
        }
        dims[axis] = (room - reachOf(filter.dims(), spacing, axis)) / spacing.stride[axis] + 1;
    }
    checkDims(dims, "the result");
    return dims;
}

Array padded(const Array& signal, const Spacing& spacing) {
    const Margins margins{spacing.padding[0], spacing.padding[1]};
    return pad(signal, margins, margins, Border::zero).contiguous();
}

Array flipped(const Array& filter) { return flip(flip(filter, 0), 1); }

/// Calls `visit(patches, dims, layout)` for parts of the output, which lie there as `layout` says. There is a
/// matrix of patches for each image along axis 3. `source` needs no more padding.
template <class Visit>
void forEachPart(const Array& source, const Dims& filter, const Dims& out, const Spacing& spacing,
                 const Visit& visit) {
    const Index depth = filter[0] * filter[1] * filter[2];
    // Each image may have a product as large as the filters, too.
    const Dims atOnce(std::clamp<Index>(elementsAtOnce / depth, 1, out[0]),
                      std::clamp<Index>(elementsAtOnce / depth / out[0], 1, out[1]), out[2],
                      std::max<Index>(elementsAtOnce / depth / std::max(out[0] * out[1], out[2]), 1));
    const core::Strides from = source.dims().denseStrides();
    const auto visitAt = [&](Index row, Index column, Index image) {
        const Dims part(std::min(atOnce[0], out[0] - row), std::min(atOnce[1], out[1] - column), out[2],
                        std::min(atOnce[3], out[3] - image));
        const core::Space space{6, {part[0], part[1], filter[0], filter[1], filter[2], part[3]}};
        const core::IndexMap map{
            row * spacing.stride[0] + column * spacing.stride[1] * from[1] + image * from[3],
            {spacing.stride[0], spacing.stride[1] * from[1], spacing.dilation[0],
             spacing.dilation[1] * from[1], from[2], from[3]}};
        Layout layout = Layout::dense(out);
        layout.offset = row + column * layout.strides[1] + image * layout.strides[3];
        visit(graph::rearrange(source, Dims(part[0] * part[1], depth, 1, part[3]), space, map), part, layout);
    };
    for (Index image = 0; image < out[3]; image += atOnce[3]) {
        for (Index column = 0; column < out[1]; column += atOnce[1]) {
            for (Index row = 0; row < out[0]; row += atOnce[0]) visitAt(row, column, image);
        }
    }
}

/// With no flip, and no padding.
Array correlate(const Array& source, const Array& filter, const Dims& dims, const Spacing& spacing) {
    const Array weights = reshape(filter, Dims(filter.elements() / dims[2], dims[2])).contiguous();
    Array out;
    forEachPart(source, filter.dims(), dims, spacing,
                [&](const Array& patches, const Dims& part, const Layout& layout) {
                    const Array sums = reshape(matmul(patches, weights), part);
                    if (part == dims) {
                        out = sums;
                        return;
                    }
                    if (out.isEmpty()) out = Array::allocate(*source.device(), source.type(), dims);
                    out.assign(layout, sums);
                });
    return out;
}

Array filterGradient(const Array& incoming, const Array& signal, const Dims& filter, const Spacing& spacing) {
    std::optional<Array> total;
    forEachPart(padded(signal, spacing), filter, incoming.dims(), spacing,
                [&](const Array& patches, const Dims& part, const Layout& layout) {
                    const Array ofPart = reshape(graph::view(incoming, part, layout),
                                                 Dims(part[0] * part[1], part[2], 1, part[3]));
                    const Array sum =
                        reduce(Reduction::sum, matmul(patches, ofPart, MatrixForm::transposed), 3);
                    total = total ? *total + sum : sum;
                    total->evaluate();
                });
    return cast(flipped(reshape(total.value(), filter)), signal.type());
}

/// Along one axis, the taps whose samples are a whole number of strides apart form a phase. Tap r + m `count`
/// is number m of phase r, and the phase's samples are r dilation + q stride.
struct Phases {
    Phases(Index filterTaps, Index stride, Index dilation)
        : count(std::min(stride / std::gcd(stride, dilation), filterTaps)),
          taps(core::ceilDiv(filterTaps, count)),
          step(dilation / std::gcd(stride, dilation)) {}

    Index reach() const { return (taps - 1) * step; }

    Index count;
    Index taps;
    /// From one of its taps to the next, in strides.
    Index step;
};

/// The gradient of each phase's samples is a layer with a stride of 1. The result's planes are the phases
/// along axis 0, then those along axis 1, then the channels.
Array gradientByPhase(const Array& incoming, const Array& filter, const Phases& x, const Phases& y) {
    const Index channels = filter.dims()[2];
    const Index planes = x.count * y.count * channels;
    const Array taps = resized(flipped(filter), x.count * x.taps, y.count * y.taps);
    const core::Strides from = taps.dims().denseStrides();
    const Array backwards =
        graph::rearrange(taps, Dims(x.taps, y.taps, filter.dims()[3], planes),
                         {6, {x.taps, y.taps, filter.dims()[3], x.count, y.count, channels}},
                         {(x.taps - 1) * x.count + (y.taps - 1) * y.count * from[1],
                          {-x.count, -y.count * from[1], from[3], 1, from[1], from[2]}});
    const Dims& dims = incoming.dims();
    return correlate(padded(incoming, {{1, 1}, {x.reach(), y.reach()}, {1, 1}}), backwards,
                     Dims(dims[0] + x.reach(), dims[1] + y.reach(), planes, dims[3]),
                     {{1, 1}, {}, {x.step, y.step}});
}

Array signalGradient(const Array& incoming, const Dims& signal, const Array& filter, const Spacing& spacing) {
    const auto& [stride, padding, dilation] = spacing;
    const std::array phases{Phases(filter.dims()[0], stride[0], dilation[0]),
                            Phases(filter.dims()[1], stride[1], dilation[1])};
    const Array byPhase = gradientByPhase(incoming, filter, phases[0], phases[1]);

    Dims whole = signal;
    for (const int axis : {0, 1}) {
        whole[axis] =
            std::max(signal[axis] + padding[axis], (byPhase.dims()[axis] - 1) * stride[axis] +
                                                       (phases[axis].count - 1) * dilation[axis] + 1);
    }
    checkDims(whole, "the padded signal");
    Array gradient = graph::constant(*incoming.device(), Scalar(0).as(incoming.type()), whole);
    const Dims part(byPhase.dims()[0], byPhase.dims()[1], phases[0].count, signal[2] * signal[3]);
    const core::Strides from = part.denseStrides();
    for (Index phase = 0; phase < phases[1].count; ++phase) {
        gradient.assign(
            {phase * dilation[1] * whole[0],
             {stride[0], stride[1] * whole[0], dilation[0], whole[0] * whole[1]}},
            graph::view(byPhase, part, {phase * from[3], {1, from[1], from[2], phases[1].count * from[3]}}));
    }
    return block(gradient, padding[0], padding[1], signal[0], signal[1]).contiguous();
}

void colocateBeyondFp8(std::initializer_list<Array*> operands) {
    colocate(operands);
    for (Array* operand : operands) *operand = cast(*operand, beyondFp8(operand->type()));
}

}  // namespace

Array convolveLayer(Array signal, Array filter, const Spacing& spacing) {
    const Dims dims = outputDims(signal, filter, spacing);
    if (dims.elements() == 0) return Array::empty(beyondFp8(signal.type()));
    colocateBeyondFp8({&signal, &filter});
    return correlate(padded(signal, spacing), flipped(filter), dims, spacing);
}

Array layerGradient(Gradient wanted, Array incoming, Array signal, Array filter, const Array& output,
                    const Spacing& spacing) {
    const Dims dims = outputDims(signal, filter, spacing);
    for (const auto& [given, name] :
         {std::pair(incoming.dims(), "incoming_gradient"), std::pair(output.dims(), "convolved_output")}) {
        if (given != dims) fail(Status::size, name, " is ", given, ", but this layer's result is ", dims);
    }
    if (incoming.type() != signal.type()) {
        fail(Status::differentTypes, "types differ: incoming_gradient is ", incoming.type(), ", signal is ",
             signal.type());
    }
    if (dims.elements() == 0) return Array::empty(beyondFp8(signal.type()));
    colocateBeyondFp8({&incoming, &signal, &filter});
    if (wanted == Gradient::filter) return filterGradient(incoming, signal, filter.dims(), spacing);
    if (wanted == Gradient::signal) return signalGradient(incoming, signal.dims(), filter, spacing);
    return cast(reduceOver(Reduction::sum, incoming, ~only(2) & allAxes), signal.type());
}

}  // namespace kiln::ops
