// af/ml.h, and af/signal.h but for its Fourier transforms
#include <algorithm>

#include "api/c/call.hpp"
#include "api/c/resample.hpp"
#include "ops/convolve.hpp"
#include "ops/filters.hpp"
#include "ops/layer.hpp"

using namespace kiln;
using namespace kiln::api;

namespace {

ops::Extent extentOf(af_conv_mode mode) {
    if (mode == AF_CONV_DEFAULT) return ops::Extent::centred;
    if (mode == AF_CONV_EXPAND) return ops::Extent::full;
    fail(Status::argument, "mode is ", static_cast<int>(mode), ", which is no af_conv_mode");
}

Array convolve(int rank, const Array& signal, const Array& filter, af_conv_mode mode, af_conv_domain domain) {
    if (static_cast<unsigned>(domain) > AF_CONV_FREQ)
        fail(Status::argument, "domain is ", static_cast<int>(domain), ", which is no af_conv_domain");
    return ops::convolve(signal, filter, std::min({rank, signal.dims().rank(), filter.dims().rank()}),
                         extentOf(mode), static_cast<ops::Domain>(domain));
}

Array convolveByFourier(int rank, const Array& signal, const Array& filter, af_conv_mode mode) {
    const int axes = std::max(signal.dims().rank(), filter.dims().rank());
    return ops::convolve(signal, filter, std::min(rank, axes), extentOf(mode), ops::Domain::frequency);
}

/// One that is left out is 1, as in a dim4.
std::array<core::Index, 2> pairOf(unsigned count, const dim_t* values, const char* name) {
    if (count < 1 || count > core::maxDims)
        fail(Status::argument, name, " has ", count, " numbers; it must have 1 to 4");
    return {required(values, name)[0], count > 1 ? values[1] : 1};
}

ops::Gradient gradientOf(af_conv_gradient_type type) {
    if (type == AF_CONV_GRADIENT_FILTER) return ops::Gradient::filter;
    if (type == AF_CONV_GRADIENT_BIAS) return ops::Gradient::bias;
    if (type == AF_CONV_GRADIENT_DATA || type == AF_CONV_GRADIENT_DEFAULT) return ops::Gradient::signal;
    fail(Status::argument, "grad_type is ", static_cast<int>(type), ", which is no af_conv_gradient_type");
}

ops::Border edgeOf(af_border_type border) {
    if (border == AF_PAD_ZERO) return ops::Border::zero;
    if (border == AF_PAD_SYM) return ops::Border::mirror;
    fail(Status::argument, "edge_pad is ", static_cast<int>(border),
         "; it must be AF_PAD_ZERO or AF_PAD_SYM");
}

Array medianOfPlanes(const Array& in, dim_t rows, dim_t columns, af_border_type border) {
    const bool isColumn = in.dims().rank() == 1 && in.elements() > 1;
    return ops::medianFilter(in, rows, isColumn ? std::min<dim_t>(columns, 1) : columns, edgeOf(border));
}

struct Positions {
    const char* name;
    af_array handle;
    int axis;
    double start = 0;
    double step = 1;
};

af_err approximate(const char* function, Reuse reuse, af_array* out, af_array in,
                   std::initializer_list<Positions> positions, af_interp_type method, float offGrid) {
    return produceOrReuse(function, reuse, out, [&] {
        std::vector<ops::Query> queries;
        for (const Positions& at : positions)
            queries.push_back({at.name, arrayOf(at.handle, at.name), at.axis, at.start, at.step});
        const Methods methods = positions.size() == 1 ? Methods::ofOneAxis : Methods::any;
        return ops::interpolate(ARRAY(in), std::move(queries), interpolationOf(method, methods), offGrid);
    });
}

}  // namespace

#define CONVOLUTIONS(rank)                                                                             \
    af_err af_convolve##rank(af_array* out, af_array signal, af_array filter, af_conv_mode mode,       \
                             af_conv_domain domain) {                                                  \
        return PRODUCE(out, convolve(rank, ARRAY(signal), ARRAY(filter), mode, domain));               \
    }                                                                                                  \
    af_err af_fft_convolve##rank(af_array* out, af_array signal, af_array filter, af_conv_mode mode) { \
        return PRODUCE(out, convolveByFourier(rank, ARRAY(signal), ARRAY(filter), mode));              \
    }
CONVOLUTIONS(1)
CONVOLUTIONS(2)
CONVOLUTIONS(3)

af_err af_convolve2_sep(af_array* out, af_array col_filter, af_array row_filter, af_array signal,
                        af_conv_mode mode) {
    return PRODUCE(
        out, ops::convolveSeparably(ARRAY(signal), ARRAY(col_filter), ARRAY(row_filter), extentOf(mode)));
}

#define SPACING                                                                              \
    ops::Spacing {                                                                           \
        pairOf(stride_dims, strides, "strides"), pairOf(padding_dims, paddings, "paddings"), \
            pairOf(dilation_dims, dilations, "dilations")                                    \
    }

af_err af_convolve2_nn(af_array* out, af_array signal, af_array filter, unsigned stride_dims,
                       const dim_t* strides, unsigned padding_dims, const dim_t* paddings,
                       unsigned dilation_dims, const dim_t* dilations) {
    return PRODUCE(out, ops::convolveLayer(ARRAY(signal), ARRAY(filter), SPACING));
}

af_err af_convolve2_gradient_nn(af_array* out, af_array incoming_gradient, af_array original_signal,
                                af_array original_filter, af_array convolved_output, unsigned stride_dims,
                                const dim_t* strides, unsigned padding_dims, const dim_t* paddings,
                                unsigned dilation_dims, const dim_t* dilations,
                                af_conv_gradient_type grad_type) {
    return PRODUCE(out,
                   ops::layerGradient(gradientOf(grad_type), ARRAY(incoming_gradient), ARRAY(original_signal),
                                      ARRAY(original_filter), ARRAY(convolved_output), SPACING));
}

af_err af_fir(af_array* y, af_array b, af_array x) { return PRODUCE(y, ops::fir(ARRAY(b), ARRAY(x))); }
af_err af_iir(af_array* y, af_array b, af_array a, af_array x) {
    return PRODUCE(y, ops::iir(ARRAY(b), ARRAY(a), ARRAY(x)));
}

af_err af_medfilt1(af_array* out, af_array in, dim_t wind_width, af_border_type edge_pad) {
    return PRODUCE(out, ops::medianFilter(ARRAY(in), wind_width, 1, edgeOf(edge_pad)));
}

af_err af_medfilt2(af_array* out, af_array in, dim_t wind_length, dim_t wind_width, af_border_type edge_pad) {
    return PRODUCE(out, medianOfPlanes(ARRAY(in), wind_length, wind_width, edge_pad));
}

af_err af_medfilt(af_array* out, af_array in, dim_t wind_length, dim_t wind_width, af_border_type edge_pad) {
    return PRODUCE(out, medianOfPlanes(ARRAY(in), wind_length, wind_width, edge_pad));
}

#define APPROXIMATIONS(suffix, reuse)                                                                 \
    af_err af_approx1##suffix(af_array* out, af_array in, af_array pos, af_interp_type method,        \
                              float off_grid) {                                                       \
        return approximate(__func__, reuse, out, in, {{"pos", pos, 0}}, method, off_grid);            \
    }                                                                                                 \
    af_err af_approx2##suffix(af_array* out, af_array in, af_array pos0, af_array pos1,               \
                              af_interp_type method, float off_grid) {                                \
        return approximate(__func__, reuse, out, in, {{"pos0", pos0, 0}, {"pos1", pos1, 1}}, method,  \
                           off_grid);                                                                 \
    }                                                                                                 \
    af_err af_approx1_uniform##suffix(af_array* out, af_array in, af_array pos, int interp_dim,       \
                                      double idx_start, double idx_step, af_interp_type method,       \
                                      float off_grid) {                                               \
        return approximate(__func__, reuse, out, in, {{"pos", pos, interp_dim, idx_start, idx_step}}, \
                           method, off_grid);                                                         \
    }                                                                                                 \
    af_err af_approx2_uniform##suffix(af_array* out, af_array in, af_array pos0, int interp_dim0,     \
                                      double idx_start_dim0, double idx_step_dim0, af_array pos1,     \
                                      int interp_dim1, double idx_start_dim1, double idx_step_dim1,   \
                                      af_interp_type method, float off_grid) {                        \
        return approximate(__func__, reuse, out, in,                                                  \
                           {{"pos0", pos0, interp_dim0, idx_start_dim0, idx_step_dim0},               \
                            {"pos1", pos1, interp_dim1, idx_start_dim1, idx_step_dim1}},              \
                           method, off_grid);                                                         \
    }
APPROXIMATIONS(, Reuse::no)
APPROXIMATIONS(_v2, Reuse::yes)
