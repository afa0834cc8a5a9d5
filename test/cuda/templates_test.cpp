// Runs every kernel template. These are few enough for the emulator, which is how CI runs them.
#include <algorithm>

#include "cuda/gpu_test.hpp"
#include "cuda/template_programs.hpp"

namespace kiln::test {
namespace {

using af::array;

/// Its elements span more than 2^31, so a kernel that reads them has 64-bit indices.
array farApart(const Host& values) {
    const int axis = values.dims()[1] > 1 ? 1 : 0;
    const dim_t count = values.dims()[axis];
    const dim_t across = values.elements() / count;
    const dim_t step = (dim_t{1} << 31) / across / (count - 1) + 1;
    array parent(across, step * (count - 1) + 1, values.type());
    const af::seq places(0, static_cast<double>(parent.dims(1) - 1), static_cast<double>(step));
    parent(af::span, places) = af::moddims(values.upload(), across, count);
    return af::moddims(parent(af::span, places), values.dims());
}

class Templates : public GpuTest, public testing::WithParamInterface<TemplateProgram> {
protected:
    /// `layOut` puts values on the GPU.
    static void expectAgreesWithOracle(af::dtype type, const std::function<array(const Host&)>& layOut) {
        EXPECT_TRUE(allAgreeWithOracle([&] {
            return GetParam().run([&, seed = 0](const af::dim4& dims) mutable {
                const Host values = Host::randomWhole(type, dims, ++seed, 0, 3);
                return af::getActiveBackend() == oracle ? values.upload() : layOut(values);
            });
        }));
        af::deviceGC();
    }
};

INSTANTIATE_TEST_SUITE_P(Cuda, Templates,
                         testing::ValuesIn(templatePrograms().begin(), templatePrograms().end()),
                         [](const auto& each) { return each.param.name; });

TEST_P(Templates, RunOnAlignedVectors) { expectAgreesWithOracle(f32, &Host::upload); }
TEST_P(Templates, RunOnTheWidestElements) { expectAgreesWithOracle(c64, &Host::upload); }
TEST_P(Templates, RunWith64BitIndices) { expectAgreesWithOracle(u8, farApart); }

/// The view ends where its parent does, so that a read past it leaves the block.
TEST_P(Templates, RunOnMisalignedVectors) {
    expectAgreesWithOracle(s16, [](const Host& values) {
        const Host parent = model::join(0, Host(s16, {1}), model::reshape(values, {values.elements()}));
        return af::moddims(parent.upload()(af::seq(1, af::end)), values.dims());
    });
}

class CudaNamedTemplates : public GpuTest {
protected:
    /// The CPU has LAPACK and loops of its own for these.
    static testing::AssertionResult agreesWithCpu(
        const std::vector<Host>& operands, const std::function<array(const std::vector<array>&)>& compute) {
        const auto on = [&](af::Backend backend) {
            const BackendScope scope(backend);
            std::vector<array> uploaded(operands.size());
            std::ranges::transform(operands, uploaded.begin(), &Host::upload);
            return Host(compute(uploaded));
        };
        return matches(on(AF_BACKEND_CUDA), on(AF_BACKEND_CPU), {.relative = 1e-9, .absolute = 1e-9});
    }
};

// A warp takes a matrix of up to 64 rows, and several warps a taller one.
TEST_F(CudaNamedTemplates, SolveBatches) {
    const auto solve = [](const auto& in) { return af::solve(in[0], in[1]); };
    for (const af::dim4& dims : {af::dim4(7, 7, 9), {67, 67, 9}, {5, 9, 9}, {301, 5, 9}}) {
        const Host b = Host::random(f64, {dims[0], 2, dims[2]}, 2);
        EXPECT_TRUE(agreesWithCpu({Host::random(f64, dims, 1), b}, solve)) << dims;
    }
}

TEST_F(CudaNamedTemplates, FactorizeBatches) {
    const Host a = Host::random(f64, {7, 7, 9}, 1);
    const auto cholesky = [](const auto& in) {
        array factor;
        af::cholesky(factor, in[0] + 100 * af::identity(in[0].dims(), f64));
        return factor;
    };
    const auto q = [](const auto& in) {
        array factors[2];
        thinQr(factors[0], factors[1], in[0]);
        return af::abs(factors[0]);
    };
    EXPECT_TRUE(agreesWithCpu({a}, cholesky));
    EXPECT_TRUE(agreesWithCpu({a}, q));
    EXPECT_TRUE(agreesWithCpu({a}, [](const auto& in) { return singularValues(in[0]); }));
    EXPECT_TRUE(agreesWithCpu({a}, [](const auto& in) { return eigh(in[0]); }));
}

TEST_F(CudaNamedTemplates, Filter) {
    const Host image = Host::random(f64, {37, 19}, 1);
    EXPECT_TRUE(agreesWithCpu({image, Host::random(f64, {7, 3}, 2)}, [](const auto& in) {
        return af::convolve2(in[0], in[1], AF_CONV_EXPAND, AF_CONV_SPATIAL);
    }));
    EXPECT_TRUE(agreesWithCpu({Host::column(f64, {1}), Host::column(f64, {1, 0.5, 0.25}), image},
                              [](const auto& in) { return af::iir(in[0], in[1], in[2]); }));
    for (const dim_t side : {5, 9})
        EXPECT_TRUE(agreesWithCpu({image}, [&](const auto& in) { return af::medfilt2(in[0], side, side); }));
}

}  // namespace
}  // namespace kiln::test
