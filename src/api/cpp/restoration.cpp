// The filters of af/image.h that remove noise and keep edges, and those that remove blur
#include "api/cpp/call.hpp"

namespace af {

array bilateral(const array& in, float spatial_sigma, float chromatic_sigma, bool is_color) {
    return MAKE(af_bilateral, in, spatial_sigma, chromatic_sigma, is_color);
}

array meanShift(const array& in, float spatial_sigma, float chromatic_sigma, unsigned iter, bool is_color) {
    return MAKE(af_mean_shift, in, spatial_sigma, chromatic_sigma, iter, is_color);
}

array anisotropicDiffusion(const array& in, float timestep, float conductance, unsigned iterations,
                           fluxFunction fftype, diffusionEq diffusionKind) {
    return MAKE(af_anisotropic_diffusion, in, timestep, conductance, iterations, fftype, diffusionKind);
}

array iterativeDeconv(const array& in, const array& ker, unsigned iterations, float relaxFactor,
                      iterativeDeconvAlgo algo) {
    return MAKE(af_iterative_deconv, in, ker, iterations, relaxFactor, algo);
}

array inverseDeconv(const array& in, const array& psf, float gamma, inverseDeconvAlgo algo) {
    return MAKE(af_inverse_deconv, in, psf, gamma, algo);
}

}  // namespace af
