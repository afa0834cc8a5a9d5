#include "ops/convolve.hpp"

#include <algorithm>
#include <bit>

#include "core/graph.hpp"
#include "ops/fft.hpp"
#include "ops/matrices.hpp"
#include "ops/operators.hpp"
#include "ops/rearrange.hpp"

namespace kiln::ops {
namespace {

/// Past this many taps, three Fourier transforms take less time than the sums.
constexpr Index mostDirectTaps = 320;

/// The part of the full convolution that is wanted.
struct Window {
    Dims dims;
    core::Strides first{};

    Window(const Dims& signal, const Dims& filter, int rank, Extent extent) {
        for (int axis = 0; axis < maxDims; ++axis) {
            dims[axis] = axis >= rank ? std::max(signal[axis], filter[axis])
                                      : signal[axis] + (extent == Extent::full ? filter[axis] - 1 : 0);
            if (axis < rank && extent == Extent::centred) first[axis] = filter[axis] / 2;
        }
        checkDims(dims, "the result");
    }
};

/// Wide integers need f64 to stay exact, unless the filter has no more digits than f32 anyway.
Type workingType(Type signal, Type filter) {
    const bool isExact = !isFloating(filter) || info(filter).part == Type::f64;
    const Type real =
        !isFloating(signal) && sizeOf(signal) >= 4 && isExact ? Type::f64 : promote(signal, Type::f32);
    return isComplex(filter) ? promote(real, Type::c32) : real;
}

Array asSignal(const Array& sums, Type signal) {
    if (isComplex(sums.type())) return sums;
    if (signal != Type::b8) return cast(sums, signal);
    // Arithmetic in b8 is that of bytes, but a cast would give 0 or 1.
    const core::Storage bytes = cast(sums, Type::u8).storage();
    return Array::copyOf(*sums.device(), Type::b8, sums.dims(), bytes.data(), core::Transfer::onDevice);
}

Array directly(const Array& signal, const Array& filter, int rank, const Window& window) {
    const core::Storage samples = signal.contiguous().storage();
    const core::Storage taps = filter.contiguous().storage();
    Array out = Array::allocate(*signal.device(), signal.type(), window.dims);

    std::array<scalar::ConvolutionAxis, maxDims> axes{};
    auto next = axes.begin();
    for (int axis = 0; axis < maxDims; ++axis) {
        const auto strideOf = [&](const Array& in) {
            return in.dims()[axis] == 1 ? 0 : in.dims().denseStrides()[axis];
        };
        const Index outputs = window.dims[axis];
        if (axis >= rank) {
            *next++ = {outputs, outputs, 1, 0, strideOf(signal), strideOf(filter)};
        } else if (outputs > 1 || filter.dims()[axis] > 1 || (axis == rank - 1 && next == axes.begin())) {
            // An axis with nothing to do is left out, since backends spread their lanes along the first.
            *next++ = {
                outputs, signal.dims()[axis], filter.dims()[axis], window.first[axis], strideOf(signal), 0};
        }
    }
    libraryOf(out).convolve(
        out.type(), {axes[0], axes[1], axes[2], axes[3], samples.data(), taps.data(), out.storage().data()});
    return out;
}

Array transposedDirectly(const Array& signal, const Array& filter, int rank, const Window& window) {
    Window turned = window;
    std::swap(turned.dims[0], turned.dims[1]);
    std::swap(turned.first[0], turned.first[1]);
    return transpose(directly(transpose(signal), transpose(filter), std::max(rank, 2), turned));
}

/// The least length from `least` on that is 1, 3, 5, 7, 9 or 15 times a power of two, and even.
Index quickLength(Index least) {
    if (least == 1) return 1;
    const auto with = [&](Index odd) {
        return odd * static_cast<Index>(std::bit_ceil(
                         static_cast<std::uint64_t>(std::max<Index>(core::ceilDiv(least, odd), 2))));
    };
    return std::min({with(1), with(3), with(5), with(7), with(9), with(15)});
}

Array byFourier(const Array& signal, const Array& filter, int rank, const Window& window) {
    Dims period;
    for (int axis = 0; axis < rank; ++axis) {
        // What wraps around may fall on the outputs before the window.
        const Index full = signal.dims()[axis] + filter.dims()[axis] - 1;
        period[axis] = quickLength(std::max(
            {full - window.first[axis], window.first[axis] + window.dims[axis], filter.dims()[axis]}));
    }
    checkDims(period, "the padded shape");
    while (rank > 1 && period[rank - 1] == 1) --rank;
    const Sizes sizes = Sizes(period.extents).first(rank);
    const auto spectrumOf = [&](const Array& in) {
        Dims dims = in.dims();
        std::ranges::copy(sizes, dims.extents.begin());
        const Array padded = resized(in, dims);
        return isComplex(in.type()) ? fft(padded, Direction::forward, 1, sizes) : fftOfReal(padded, 1, sizes);
    };
    const double factor = 1 / static_cast<double>(period.elements());
    const Array product = spectrumOf(signal) * (spectrumOf(filter) * factor);
    const Array circular = isComplex(signal.type()) ? fft(product, Direction::inverse, 1, sizes)
                                                    : fftToReal(product, 1, rank, period[0]);

    core::Layout layout = core::Layout::dense(circular.dims());
    for (int axis = 0; axis < rank; ++axis) layout.offset += window.first[axis] * layout.strides[axis];
    return core::graph::view(circular, window.dims, layout).copy();
}

}  // namespace

void checkBatches(const Array& signal, const char* signalName, const Array& filter, const char* filterName,
                  int rank) {
    for (int axis = rank; axis < maxDims; ++axis) {
        if (signal.dims()[axis] == filter.dims()[axis] || signal.dims()[axis] == 1 ||
            filter.dims()[axis] == 1)
            continue;
        fail(Status::argument, "batches differ along axis ", axis, ": ", signalName, " is ", signal.dims(),
             ", ", filterName, " is ", filter.dims());
    }
}

Array convolve(Array signal, Array filter, int rank, Extent extent, Domain domain) {
    if (signal.isEmpty() || filter.isEmpty()) return signal;
    checkBatches(signal, "signal", filter, "filter", rank);
    colocate({&signal, &filter});
    const Window window(signal.dims(), filter.dims(), rank, extent);
    const Type type = workingType(signal.type(), filter.type());
    const bool isLong = filter.dims().denseStrides()[rank] > mostDirectTaps && libraryOf(signal).hasFft();
    if (domain == Domain::spatial || (domain == Domain::automatic && !isLong)) {
        // Axis 0 cannot run through a batch of filters.
        const bool turns = hasShortColumns(window.dims) && (rank > 1 || filter.dims()[1] == 1);
        return asSignal(
            (turns ? transposedDirectly : directly)(cast(signal, type), cast(filter, type), rank, window),
            signal.type());
    }
    const Array sums = byFourier(cast(signal, type), cast(filter, type), rank, window);
    return asSignal(isFloating(signal.type()) || isComplex(type) ? sums : unary(Op::round, sums),
                    signal.type());
}

Array convolveSeparably(Array signal, Array alongColumns, Array alongRows, Extent extent) {
    checkVector(alongColumns, "col_filter");
    checkVector(alongRows, "row_filter");
    if (signal.isEmpty() || alongColumns.isEmpty() || alongRows.isEmpty()) return signal;
    if (signal.dims().rank() < 2)
        fail(Status::argument, "signal is ", signal.dims(), ", but must have at least 2 axes");
    colocate({&signal, &alongColumns, &alongRows});
    const Array working =
        cast(signal, workingType(signal.type(), promote(alongColumns.type(), alongRows.type())));
    const Array half = convolve(working, flat(alongColumns), 1, extent, Domain::spatial);
    return asSignal(convolve(half, flatAlong(alongRows, 1), 2, extent, Domain::spatial), signal.type());
}

}  // namespace kiln::ops
