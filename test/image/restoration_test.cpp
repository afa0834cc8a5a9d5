#include <algorithm>
#include <cmath>
#include <valarray>

#include "library/signals.hpp"
#include "support/support.hpp"

namespace kiln::test {
namespace {

using af::array;
using af::dim4;
using af::seq;
using af::span;
using Real = long double;

/// The pixel so far from number `i`, or the nearest one in its plane.
Real near(const Host& in, dim_t i, dim_t down, dim_t across) {
    const auto [x, y, z, w] = in.coordinatesOf(i);
    return in(std::clamp<dim_t>(x + down, 0, in.dims()[0] - 1),
              std::clamp<dim_t>(y + across, 0, in.dims()[1] - 1), z, w)
        .real();
}

Host samples(af::dtype type, const dim4& dims) { return Host::randomWhole(type, dims, 1, 0, 100); }

/// 50 on the left and 150 on the right.
array step() { return 50 + 100 * (af::range(dim4(24, 24), 1) >= 12).as(f32); }
array noisyStep() { return step() + Host::random(f32, {24, 24}, 1, -5, 5).upload(); }
double errorOf(const array& actual, const array& expected) { return af::norm(af::flat(actual - expected)); }

KILN_SUITE(Bilateral, everyBackend());

Host bilateralOf(const Host& in, af::dtype type, Real spatial, Real chromatic) {
    const dim_t radius = std::max<dim_t>(static_cast<dim_t>(1.5 * spatial), 1);
    return Host::generate(type, in.dims(), [&](dim_t i) {
        Real sum = 0, weights = 0;
        for (dim_t x = -radius; x <= radius; ++x) {
            for (dim_t y = -radius; y <= radius; ++y) {
                const Real value = near(in, i, x, y), contrast = (value - in[i].real()) / chromatic;
                const Real weight =
                    std::exp(-((x * x + y * y) / (spatial * spatial) + contrast * contrast) / 2);
                sum += weight * value;
                weights += weight;
            }
        }
        return sum / weights;
    });
}

TEST_P(Bilateral, MatchesTheDefinition) {
    for (const af::dtype type : {u8, f16, f32, f64}) {
        const Host in = samples(type, {13, 9});
        EXPECT_TRUE(matches(af::bilateral(in.upload(), 2.25F, 20),
                            bilateralOf(in, type == f64 ? f64 : f32, 2.25, 20),
                            {.absolute = type == f64 ? 1e-11 : 1e-3}));
    }
    for (const dim4& dims : std::vector<dim4>{{1, 1}, {7, 1}, {2, 3}}) {
        const Host in = samples(f32, dims);
        EXPECT_TRUE(
            matches(af::bilateral(in.upload(), 13, 40), bilateralOf(in, f32, 13, 40), {.absolute = 1e-2}));
    }
}

TEST_P(Bilateral, ReadsBatchesOfViews) {
    for (const View view : allViews) {
        const Operand in = makeOperand(samples(f32, {6, 5, 3, 2}), view);
        EXPECT_TRUE(matches(af::bilateral(in.array, 0.5F, 30, true), bilateralOf(in.host, f32, 0.5, 30),
                            {.absolute = 1e-3}));
    }
}

TEST_P(Bilateral, RemovesNoiseAndKeepsAnEdge) {
    EXPECT_LT(errorOf(af::bilateral(noisyStep(), 2, 15), step()), errorOf(noisyStep(), step()) / 3);
    for (const auto& [spatial, chromatic] : {std::pair{0.0F, 9.0F}, {2, 0}, {1e-30F, 9}, {2, 1e-30F}})
        EXPECT_TRUE(matches(af::bilateral(noisyStep(), spatial, chromatic), noisyStep()));
}

TEST_P(Bilateral, TakesEmptyInputAndRefusesBadArguments) {
    EXPECT_TRUE(af::bilateral(array(), 1, 1).isempty());
    for (const float sigma : {-1.0F, 65.0F, NAN, INFINITY})
        EXPECT_TRUE(
            throws(AF_ERR_ARG, {"bilateral", "spatial_sigma"}, [&] { af::bilateral(step(), sigma, 1); }));
    EXPECT_TRUE(throws(AF_ERR_ARG, {"chromatic_sigma"}, [&] { af::bilateral(step(), 1, NAN); }));
    EXPECT_TRUE(throws(AF_ERR_SIZE, {"24x1"}, [&] { af::bilateral(step().col(0), 1, 1, true); }));
    EXPECT_TRUE(throws(AF_ERR_TYPE, {"c32"}, [&] { af::bilateral(step().as(c32), 1, 1); }));
}

KILN_SUITE(MeanShift, everyBackend());

/// For integers, with the first `channels` planes of each image as its colour.
Host meanShiftOf(const Host& in, dim_t radius, dim_t reach, int iterations, dim_t channels) {
    return Host::generate(in.type(), in.dims(), [&](dim_t i) {
        auto [row, column, z, w] = in.coordinatesOf(i);
        const dim_t own = z % channels;
        const auto colourAt = [&, first = z - own, image = w](dim_t x, dim_t y) {
            std::valarray<dim_t> colour(channels);
            for (dim_t c = 0; c < channels; ++c)
                colour[c] = static_cast<dim_t>(in(x, y, first + c, image).real());
            return colour;
        };
        std::valarray<dim_t> colour = colourAt(row, column);
        for (int round = 0; round < iterations; ++round) {
            std::valarray<dim_t> sum(channels);
            dim_t count = 0, rows = 0, columns = 0;
            for (dim_t x = std::max<dim_t>(row - radius, 0); x <= std::min(row + radius, in.dims()[0] - 1);
                 ++x) {
                for (dim_t y = std::max<dim_t>(column - radius, 0);
                     y <= std::min(column + radius, in.dims()[1] - 1); ++y) {
                    const std::valarray<dim_t> difference = colourAt(x, y) - colour;
                    if ((difference * difference).sum() > reach * reach) continue;
                    sum += colourAt(x, y);
                    ++count;
                    rows += x;
                    columns += y;
                }
            }
            if (count == 0) break;
            const dim_t distance = std::abs(rows / count - row) + std::abs(columns / count - column);
            const bool isRecoloured = std::abs(sum / count - colour).sum() > 0;
            colour = sum / count;
            row = rows / count;
            column = columns / count;
            if (distance == 0 || (distance == 1 && !isRecoloured)) break;
        }
        return colour[own];
    });
}

TEST_P(MeanShift, MatchesTheDefinition) {
    for (const af::dtype type : {u8, s16, s64}) {
        const Host in = Host::randomWhole(type, {11, 9}, 1, type == u8 ? 0 : -60, 60);
        EXPECT_TRUE(matches(af::meanShift(in.upload(), 2, 20, 5), meanShiftOf(in, 3, 20, 5, 1)));
    }
    for (const dim4& dims : std::vector<dim4>{{1, 1}, {9, 1}, {1, 9}}) {
        const Host in = samples(u8, dims);
        EXPECT_TRUE(matches(af::meanShift(in.upload(), 64, 40, 2), meanShiftOf(in, 96, 40, 2, 1)));
    }
}

TEST_P(MeanShift, ReadsBatchesOfViewsInGreyAndColour) {
    for (const View view : {View::dense, View::reversed, View::broadcast}) {
        const Operand in = makeOperand(samples(u8, {6, 5, 3, 2}), view);
        EXPECT_TRUE(matches(af::meanShift(in.array, 1, 30, 3), meanShiftOf(in.host, 1, 30, 3, 1)));
        EXPECT_TRUE(matches(af::meanShift(in.array, 1, 60, 3, true), meanShiftOf(in.host, 1, 60, 3, 3)));
    }
}

TEST_P(MeanShift, KeepsFractionsAndEdgesAndComesToRest) {
    const array smooth = af::meanShift(noisyStep() / 256, 2, 0.1F, UINT32_MAX) * 256;
    EXPECT_LT(errorOf(smooth, step()), errorOf(noisyStep(), step()) / 3);
}

TEST_P(MeanShift, LeavesWhatIsNotFiniteInItsPlace) {
    array in = step();
    in(3, 3) = af::NaN;
    in(9, 20) = af::Inf;
    EXPECT_TRUE(matches(af::meanShift(in, 2, 10, 4), in));
}

TEST_P(MeanShift, TakesEmptyInputAndRefusesBadArguments) {
    EXPECT_TRUE(af::meanShift(array(), 1, 1, 1).isempty());
    EXPECT_TRUE(
        throws(AF_ERR_ARG, {"meanShift", "spatial_sigma"}, [&] { af::meanShift(step(), 1e9F, 1, 1); }));
    EXPECT_TRUE(throws(AF_ERR_ARG, {"chromatic_sigma is -1"}, [&] { af::meanShift(step(), 1, -1, 1); }));
    EXPECT_TRUE(throws(AF_ERR_ARG, {"iter is 0"}, [&] { af::meanShift(step(), 1, 1, 0); }));
    EXPECT_TRUE(throws(AF_ERR_SIZE, {"24x24", "3 planes"}, [&] { af::meanShift(step(), 1, 1, 1, true); }));
}

KILN_SUITE(AnisotropicDiffusion, everyBackend());

Real meanSquaredSlope(const Host& in) {
    Real sum = 0;
    for (dim_t i = 0; i < in.elements(); ++i) {
        for (const int axis : {0, 1}) {
            const dim_t at = in.coordinatesOf(i)[axis];
            const Real run = at == 0 || at == in.dims()[axis] - 1 ? 1 : 2;
            sum += std::pow((near(in, i, 1 - axis, axis) - near(in, i, axis - 1, -axis)) / run, 2);
        }
    }
    return sum / in.elements();
}

Host diffusedOnce(const Host& in, Real timestep, Real conductance, af::fluxFunction flux,
                  af::diffusionEq kind) {
    const Real level = 2 * conductance * conductance * meanSquaredSlope(in);
    return Host::generate(in.type(), in.dims(), [&](dim_t i) {
        Real speed = 0, rising = 0, falling = 0;
        for (const auto& [x, y] : {std::pair{1, 0}, {-1, 0}, {0, 1}, {0, -1}}) {
            const Real rise = near(in, i, x, y) - in[i].real();
            const Real tilt = (near(in, i, y, x) - near(in, i, -y, -x) + near(in, i, x + y, y + x) -
                               near(in, i, x - y, y - x)) /
                              4;
            const Real slope = rise * rise + tilt * tilt;
            const Real flow =
                rise * (flux == AF_FLUX_QUADRATIC ? 1 / (1 + slope / level) : std::exp(-slope / level));
            speed += kind == AF_DIFFUSION_MCDE ? flow / std::sqrt(slope + 1e-10) : flow;
            (rise > 0 ? rising : falling) += rise * rise;
        }
        if (kind == AF_DIFFUSION_MCDE) speed *= std::sqrt(speed > 0 ? rising : falling);
        return in[i].real() + timestep * speed;
    });
}

TEST_P(AnisotropicDiffusion, MatchesTheDefinition) {
    const Operand in = makeOperand(Host::random(f64, {9, 7, 2, 2}, 1, 0, 100), View::stepped);
    for (const af::fluxFunction flux : {AF_FLUX_DEFAULT, AF_FLUX_QUADRATIC}) {
        for (const af::diffusionEq kind : {AF_DIFFUSION_DEFAULT, AF_DIFFUSION_MCDE}) {
            const Host once = diffusedOnce(in.host, 0.125, 0.75, flux, kind);
            EXPECT_TRUE(matches(af::anisotropicDiffusion(in.array, 0.125F, 0.75F, 2, flux, kind),
                                diffusedOnce(once, 0.125, 0.75, flux, kind), {.absolute = 1e-9}));
        }
    }
}

TEST_P(AnisotropicDiffusion, RemovesNoiseAndKeepsAnEdgeAndTheMean) {
    const array smooth = af::anisotropicDiffusion(noisyStep(), 0.125F, 1, 12);
    EXPECT_LT(errorOf(smooth, step()), errorOf(noisyStep(), step()) / 3);
    EXPECT_NEAR(af::mean<double>(smooth), af::mean<double>(noisyStep()), 1e-3);
}

TEST_P(AnisotropicDiffusion, LeavesAUniformImageOfAnySizeAndTypeAlone) {
    for (const dim4& dims : std::vector<dim4>{{1, 1}, {5, 1}, {4, 3}}) {
        for (const af::dtype type : {u8, f16})
            EXPECT_TRUE(matches(af::anisotropicDiffusion(af::constant(7, dims, type), 0.125F, 1, 2),
                                af::constant(7, dims)));
    }
}

TEST_P(AnisotropicDiffusion, TakesEmptyInputAndRefusesBadArguments) {
    const auto refuses = [](const char* words, auto... arguments) {
        return throws(AF_ERR_ARG, {"anisotropicDiffusion", words},
                      [&] { af::anisotropicDiffusion(step(), arguments...); });
    };
    EXPECT_TRUE(af::anisotropicDiffusion(array(), 0.1F, 1, 1).isempty());
    EXPECT_TRUE(refuses("timestep", NAN, 1, 1));
    EXPECT_TRUE(refuses("conductance is 0", 0.1F, 0, 1));
    EXPECT_TRUE(refuses("iterations is 0", 0.1F, 1, 0));
    EXPECT_TRUE(refuses("iterations is 4294967295", 0.1F, 1, -1));
    EXPECT_TRUE(refuses("fftype is 3", 0.1F, 1, 1, af::fluxFunction(3)));
    EXPECT_TRUE(refuses("diffusion_kind is 3", 0.1F, 1, 1, AF_FLUX_DEFAULT, af::diffusionEq(3)));
}

KILN_SUITE(Deconvolution, everyBackend());

/// Lopsided, so that a blur and its mirror image differ.
array blur() { return Host(f64, {3, 3}, {0, 0.1, 0.05, 0.15, 0.6, 0, 0, 0.1, 0}).upload(); }
array blurred(const array& in) { return af::convolve2(in, blur()); }
array blurredBackwards(const array& in) { return af::convolve2(in, af::flip(af::flip(blur(), 0), 1)); }

/// Its margin of black is wide enough that a few steps do not reach the border.
array scene() {
    array image = af::constant(0, 29, 26, f64);
    image(seq(11, 17), seq(11, 14)) = Host::random(f64, {7, 4}, 1, 10, 100).upload();
    return image;
}

TEST_P(Deconvolution, TakesLandwebersSteps) {
    KILN_NEEDS_FFT();
    const array observed = blurred(scene());
    for (const float relaxation : {0.0625F, 1.5F}) {
        array estimate = observed;
        for (int round = 0; round < 3; ++round)
            estimate += relaxation * blurredBackwards(observed - blurred(estimate));
        EXPECT_TRUE(matches(af::iterativeDeconv(observed, blur(), 3, relaxation, AF_ITERATIVE_DECONV_DEFAULT),
                            estimate, {.absolute = 1e-10}));
    }
}

TEST_P(Deconvolution, TakesRichardsonAndLucysSteps) {
    KILN_NEEDS_FFT();
    const array observed = blurred(scene());
    array estimate = observed;
    for (int round = 0; round < 3; ++round)
        estimate *= blurredBackwards(observed / (blurred(estimate) + 1e-300));
    EXPECT_TRUE(matches(af::iterativeDeconv(observed, blur(), 3, 1, AF_ITERATIVE_DECONV_RICHARDSONLUCY),
                        estimate, {.absolute = 1e-10}));
}

TEST_P(Deconvolution, RestoresBatchesOfViews) {
    KILN_NEEDS_FFT();
    const array sharp = af::join(3, scene(), af::flip(scene(), 0), 0 * scene()).as(f32);
    const array observed = makeOperand(Host(blurred(sharp)), View::transposed).array;
    EXPECT_TRUE(matches(af::inverseDeconv(observed, blur(), 1e-7F, AF_INVERSE_DECONV_DEFAULT), sharp,
                        {.absolute = 1e-2}));
    EXPECT_TRUE(matches(af::iterativeDeconv(observed, blur(), 1000, 1, AF_ITERATIVE_DECONV_LANDWEBER), sharp,
                        {.absolute = 1e-2}));
    EXPECT_TRUE(matches(af::iterativeDeconv(observed, blur(), 100, 1, AF_ITERATIVE_DECONV_RICHARDSONLUCY),
                        sharp, {.absolute = 2}));
}

TEST_P(Deconvolution, DampsAUniformImageOfAnySizeAndTypeByGamma) {
    KILN_NEEDS_FFT();
    for (const dim4& dims : std::vector<dim4>{{1, 1}, {6, 5}}) {
        for (const af::dtype type : {u8, f16}) {
            EXPECT_TRUE(matches(
                af::inverseDeconv(af::constant(100, dims, type), blur(), 0.25F, AF_INVERSE_DECONV_TIKHONOV),
                af::constant(80, dims), {.absolute = 1e-3}));
        }
    }
}

TEST_P(Deconvolution, TakesEmptyInputAndRefusesBadArguments) {
    constexpr auto landweber = AF_ITERATIVE_DECONV_LANDWEBER;
    constexpr auto tikhonov = AF_INVERSE_DECONV_TIKHONOV;
    const array in = step();
    EXPECT_TRUE(af::inverseDeconv(array(), blur(), 1, tikhonov).isempty());
    EXPECT_TRUE(throws(AF_ERR_SIZE, {"inverseDeconv", "psf is empty"},
                       [&] { af::inverseDeconv(in, array(), 1, tikhonov); }));
    EXPECT_TRUE(throws(AF_ERR_ARG, {"gamma is 0"}, [&] { af::inverseDeconv(in, blur(), 0, tikhonov); }));
    EXPECT_TRUE(throws(AF_ERR_ARG, {"batches differ"}, [&] {
        af::inverseDeconv(af::tile(in, 1, 1, 2), af::tile(blur(), 1, 1, 3), 1, tikhonov);
    }));
    EXPECT_TRUE(throws(AF_ERR_TYPE, {"ker is c64"},
                       [&] { af::iterativeDeconv(in, blur().as(c64), 1, 1, landweber); }));
    EXPECT_TRUE(
        throws(AF_ERR_ARG, {"iterations is 0"}, [&] { af::iterativeDeconv(in, blur(), 0, 1, landweber); }));
    EXPECT_TRUE(
        throws(AF_ERR_ARG, {"relax_factor"}, [&] { af::iterativeDeconv(in, blur(), 1, NAN, landweber); }));
    EXPECT_TRUE(throws(AF_ERR_ARG, {"algo is 3"},
                       [&] { af::iterativeDeconv(in, blur(), 1, 1, af::iterativeDeconvAlgo(3)); }));
}

}  // namespace
}  // namespace kiln::test
