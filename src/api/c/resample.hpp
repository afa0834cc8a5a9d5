// What the C functions that resample signals and images share.
#pragma once

#include "api/c/call.hpp"
#include "ops/interpolate.hpp"

namespace kiln::api {

/// Which names a function takes: those like AF_INTERP_LINEAR, those like AF_INTERP_BILINEAR, or both.
enum class Methods { ofOneAxis, ofImages, any };

inline ops::Interpolation interpolationOf(af_interp_type method, Methods methods) {
    using enum ops::Interpolation;
    const auto is = [&](af_interp_type plain, af_interp_type ofTwoAxes) {
        return (methods != Methods::ofImages && method == plain) ||
               (methods != Methods::ofOneAxis && method == ofTwoAxes);
    };
    if (method == AF_INTERP_NEAREST) return nearest;
    if (method == AF_INTERP_LOWER) return lower;
    if (is(AF_INTERP_LINEAR, AF_INTERP_BILINEAR)) return linear;
    if (is(AF_INTERP_LINEAR_COSINE, AF_INTERP_BILINEAR_COSINE)) return cosine;
    if (is(AF_INTERP_CUBIC, AF_INTERP_BICUBIC)) return cubic;
    if (is(AF_INTERP_CUBIC_SPLINE, AF_INTERP_BICUBIC_SPLINE)) return catmullRom;
    if (methods == Methods::ofImages) {
        fail(Status::argument, "method is ", static_cast<int>(method),
             "; it must be AF_INTERP_NEAREST, AF_INTERP_LOWER, or a bilinear or bicubic one");
    }
    fail(Status::argument, "method is ", static_cast<int>(method), ", which is no af_interp_type for ",
         methods == Methods::ofOneAxis ? "one axis" : "two axes");
}

/// Whether an array that `*out` already holds is written into.
enum class Reuse : bool { no, yes };

template <class Compute>
af_err produceOrReuse(const char* function, Reuse reuse, af_array* out, const Compute& compute) noexcept {
    if (reuse == Reuse::no || out == nullptr || *out == nullptr)
        return produce(function, out, "out", compute);
    return guard(function, [&] { ops::writeInto(arrayOf(*out, "out"), compute()); });
}

}  // namespace kiln::api
