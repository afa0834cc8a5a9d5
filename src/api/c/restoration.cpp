// The filters of af/image.h that remove noise and keep edges, and those that remove blur
#include "api/c/call.hpp"
#include "ops/image/deconvolve.hpp"
#include "ops/image/diffusion.hpp"
#include "ops/image/smoothing.hpp"

using namespace kiln;
using namespace kiln::api;

namespace {

ops::Flux fluxOf(af_flux_function function) {
    if (function == AF_FLUX_EXPONENTIAL || function == AF_FLUX_DEFAULT) return ops::Flux::exponential;
    if (function == AF_FLUX_QUADRATIC) return ops::Flux::quadratic;
    fail(Status::argument, "fftype is ", static_cast<int>(function), ", which is no af_flux_function");
}

ops::Diffusion equationOf(af_diffusion_eq kind) {
    if (kind == AF_DIFFUSION_GRAD || kind == AF_DIFFUSION_DEFAULT) return ops::Diffusion::gradient;
    if (kind == AF_DIFFUSION_MCDE) return ops::Diffusion::curvature;
    fail(Status::argument, "diffusion_kind is ", static_cast<int>(kind), ", which is no af_diffusion_eq");
}

Array deconvolveInSteps(const Array& in, const Array& blur, unsigned iterations, float relaxation,
                        af_iterative_deconv_algo algo) {
    if (algo == AF_ITERATIVE_DECONV_LANDWEBER || algo == AF_ITERATIVE_DECONV_DEFAULT)
        return ops::landweber(in, blur, iterations, relaxation);
    if (algo == AF_ITERATIVE_DECONV_RICHARDSONLUCY) return ops::richardsonLucy(in, blur, iterations);
    fail(Status::argument, "algo is ", static_cast<int>(algo), ", which is no af_iterative_deconv_algo");
}

Array deconvolveAtOnce(const Array& in, const Array& blur, float gamma, af_inverse_deconv_algo algo) {
    if (algo == AF_INVERSE_DECONV_TIKHONOV || algo == AF_INVERSE_DECONV_DEFAULT)
        return ops::tikhonov(in, blur, gamma);
    fail(Status::argument, "algo is ", static_cast<int>(algo), ", which is no af_inverse_deconv_algo");
}

}  // namespace

af_err af_bilateral(af_array* out, af_array in, float spatial_sigma, float chromatic_sigma, bool isColor) {
    return PRODUCE(out, ops::bilateral(ARRAY(in), spatial_sigma, chromatic_sigma, ops::IsColour{isColor}));
}

af_err af_mean_shift(af_array* out, af_array in, float spatial_sigma, float chromatic_sigma, unsigned iter,
                     bool is_color) {
    return PRODUCE(out,
                   ops::meanShift(ARRAY(in), spatial_sigma, chromatic_sigma, iter, ops::IsColour{is_color}));
}

af_err af_anisotropic_diffusion(af_array* out, af_array in, float timestep, float conductance,
                                unsigned iterations, af_flux_function fftype,
                                af_diffusion_eq diffusion_kind) {
    return PRODUCE(out, ops::diffuse(ARRAY(in), timestep, conductance, iterations, fluxOf(fftype),
                                     equationOf(diffusion_kind)));
}

af_err af_iterative_deconv(af_array* out, af_array in, af_array ker, unsigned iterations, float relax_factor,
                           af_iterative_deconv_algo algo) {
    return PRODUCE(out, deconvolveInSteps(ARRAY(in), ARRAY(ker), iterations, relax_factor, algo));
}

af_err af_inverse_deconv(af_array* out, af_array in, af_array psf, float gamma, af_inverse_deconv_algo algo) {
    return PRODUCE(out, deconvolveAtOnce(ARRAY(in), ARRAY(psf), gamma, algo));
}
