#include <fstream>

#include "backend/cuda/jit/user_source.hpp"
#include "core/meter.hpp"
#include "cuda/fails.hpp"
#include "cuda/gpu_test.hpp"
#include "support/scratch_directory.hpp"

namespace kiln::test {
namespace {

using af::array;

constexpr const char* axpySource = R"(
__global__ void axpy(float* y, const float* __restrict__ x, float a, long long n) {
    const long long i = blockIdx.x * (long long)blockDim.x + threadIdx.x;
    if (i < n) y[i] += a * x[i];
})";

cuda::UserCode compiled(const std::string& source, const std::string& name,
                        const std::vector<std::string>& options = {}) {
    return cuda::UserCode(compile(cuda::compilationOf({source, name, options}), {90}));
}

/// As "f4 *i8 const*o0": kinds and sizes, and for a pointer those of what it points to.
std::string spell(const std::vector<core::KernelParameter>& parameters) {
    std::string text;
    for (const auto& [shape, pointee, mayWrite] : parameters) {
        const bool points = shape.kind == core::ValueShape::Kind::pointer;
        const core::ValueShape& shown = points ? pointee : shape;
        text += core::concat(text.empty() ? "" : " ",
                             !points    ? ""
                             : mayWrite ? "*"
                                        : "const*",
                             "oifp"[static_cast<int>(shown.kind)], shown.size);
    }
    return text;
}

TEST(UserSource, TellsItsParameters) {
    EXPECT_EQ(spell(compiled(axpySource, "axpy").parameters), "*f4 const*f4 f4 i8");
    EXPECT_EQ(spell(compiled("extern \"C\" __global__ void idle() {}", "idle").parameters), "");
    const cuda::UserCode code = compiled(R"(
        #include <cuda_fp16.h>
        #define T float
        struct Opaque;
        struct Three { T x[3]; };
        namespace ops { template <class U, int n> __global__ void f(U*, const __half*, Three, Opaque*, const void*, bool, T**, volatile T*) {} })",
                                         "ops::f<unsigned short, -3>");
    EXPECT_EQ(spell(code.parameters), "*i2 const*o0 o12 *o0 const*o0 i1 *p8 *f4");
    EXPECT_NE(code.image.find(code.entry), std::string::npos);
}

TEST(UserSource, ErrorsHaveTheUsersLineNumbers) {
    const std::string source = "__global__ void f(int* out) {\n    int unused;\n    *out = missing;\n}";
    using core::Status;
    EXPECT_TRUE(fails(Status::argument, {"cannot compile", "kernel.cu(3)", "missing"},
                      [&] { compiled(source, "f"); }));
    EXPECT_TRUE(fails(Status::argument, {"kernel.cu(2)"}, [&] { compiled("\n__global__ void f() {", "f"); }));
    EXPECT_NO_THROW(compiled(source, "f", {"-Dmissing=1"}));
    EXPECT_TRUE(
        fails(Status::argument, {"name is \"other\"", "undefined"}, [&] { compiled(axpySource, "other"); }));
    EXPECT_TRUE(
        fails(Status::argument, {"--nonsense"}, [&] { compiled(axpySource, "axpy", {"--nonsense"}); }));
    for (const char* name : {"", "axpy)>>; int x", "axpy\n#error"})
        EXPECT_TRUE(fails(Status::argument, {"no name of a kernel"}, [&] { compiled(axpySource, name); }));
}

TEST(UserKernel, IsNotSupportedWithoutAGpu) {
    if ((af::getAvailableBackends() & AF_BACKEND_CUDA) != 0) GTEST_SKIP() << "there is a GPU";
    EXPECT_TRUE(throws(AF_ERR_NOT_SUPPORTED, {"kiln::CudaKernel", "not supported"},
                       [] { CudaKernel(axpySource, "axpy"); }));
}

class CudaUserKernel : public GpuTest {};

TEST_F(CudaUserKernel, RunsInOrderOnAnyViewAndKeepsArraysValues) {
    const CudaKernel axpy(axpySource, "axpy");
    for (const View view : allViews) {
        const Operand x = makeOperand(Host::randomWhole(f32, {301, 7}, 1), view);
        Operand y = makeOperand(Host::randomWhole(f32, {301, 7}, 2), view);
        const array copy = y.array;
        const array pending = y.array + 0;
        const dim_t n = copy.elements();
        axpy(Launch::over(n), y.array, x.array, 2.0F, n);
        axpy(Launch::over(n, 64), y.array, x.array * 10, 1.0F, n);
        EXPECT_TRUE(matches(
            y.array, model::map(f32, y.host, x.host, [](Number a, Number b) { return a + 12.0L * b; })));
        EXPECT_TRUE(matches(copy, y.host));
        EXPECT_TRUE(matches(pending, y.host));
    }
    array y = Host::column(f32, {1, 2, 3}).upload();
    const Meter meter;
    axpy(Launch::over(3), y, y, 1.0F, dim_t{3});
    EXPECT_EQ(meter.peakBytes(), 0U);
    axpy(Launch::over(1), y, y(2), 1.0F, dim_t{1});
    EXPECT_TRUE(matches(y, Host::column(f32, {8, 4, 6})));
    array empty;
    EXPECT_NO_THROW(axpy(Launch::over(0), empty, empty, 1.0F, dim_t{0}));
}

TEST_F(CudaUserKernel, RefusesWrongArgumentsBeforeTheLaunch) {
    const CudaKernel axpy(axpySource, "axpy");
    array y = af::constant(1, 4);
    const array x = y;
    const Launch shape = Launch::over(4);
    const dim_t n = 4;
    EXPECT_TRUE(throws(AF_ERR_ARG, {"kiln::CudaKernel", "takes 4 arguments", "given 3"},
                       [&] { axpy(shape, y, x, 1.0F); }));
    EXPECT_TRUE(
        throws(AF_ERR_SIZE, {"argument 3", "of 8 bytes", "of 4 bytes"}, [&] { axpy(shape, y, x, 1.0, n); }));
    EXPECT_TRUE(throws(AF_ERR_SIZE, {"argument 4"}, [&] { axpy(shape, y, x, 1.0F, 4); }));
    EXPECT_TRUE(throws(AF_ERR_TYPE, {"argument 3 is an integer"}, [&] { axpy(shape, y, x, 1, n); }));
    EXPECT_TRUE(
        throws(AF_ERR_TYPE, {"argument 2 is an array of f64"}, [&] { axpy(shape, y, x.as(f64), 1.0F, n); }));
    EXPECT_TRUE(throws(AF_ERR_ARG, {"argument 4 is an array"}, [&] { axpy(shape, y, x, 1.0F, x); }));
    EXPECT_TRUE(throws(AF_ERR_ARG, {"argument 1 is const"}, [&] { axpy(shape, x, y, 1.0F, n); }));
    EXPECT_TRUE(throws(AF_ERR_ARG, {"argument 1 is const"}, [&] { axpy(shape, y(af::span), x, 1.0F, n); }));
    EXPECT_TRUE(throws(AF_ERR_ARR_BKND_MISMATCH, {"argument 2"},
                       [&] { axpy(shape, y, to(x, AF_BACKEND_CPU), 1.0F, n); }));
    EXPECT_TRUE(throws(AF_ERR_SIZE, {"block has 2048 threads"}, [&] {
        axpy({1, {1024, 2}}, y, x, 1.0F, n);
    }));
    EXPECT_TRUE(throws(AF_ERR_SIZE, {"grid is 1x70000"}, [&] { axpy({{1, 70'000}, 1}, y, x, 1.0F, n); }));
    EXPECT_TRUE(throws(AF_ERR_SIZE, {"sharedBytes"}, [&] { axpy({1, 4, 1 << 30}, y, x, 1.0F, n); }));
    EXPECT_TRUE(
        throws(AF_ERR_ARG, {"kiln::CudaKernel", "kernel.cu(2)"}, [] { CudaKernel("\nnonsense", "f"); }));
    axpy(shape, y, x, 1.0F, n);
    EXPECT_TRUE(matches(y, af::constant(2, 4)));
}

TEST_F(CudaUserKernel, TakesStructsAndMuchSharedMemory) {
    struct Affine {
        double factor;
        int term;
    };
    const CudaKernel reverse(R"(
        struct Affine { double factor; int term; };
        template <class T> __global__ void reverse(T* values, Affine map, int n) {
            extern __shared__ T copy[];
            for (int i = threadIdx.x; i < n; i += blockDim.x) copy[i] = values[i];
            __syncthreads();
            for (int i = threadIdx.x; i < n; i += blockDim.x) values[i] = map.factor * copy[n - 1 - i] + map.term;
        })",
                             "reverse<int>");
    constexpr int n = 15'000;
    array values = af::range(af::dim4(n), 0, s32);
    reverse({1, 128, n * sizeof(int)}, values, Affine{2, 5}, n);
    EXPECT_TRUE(matches(values, 2 * af::flip(af::range(af::dim4(n), 0, s32), 0) + 5));
}

TEST_F(CudaUserKernel, IsCompiledOnceUnlessItReadsTheUsersHeaders) {
    const CudaKernel first(axpySource, "axpy");
    const Meter meter;
    const CudaKernel second(axpySource, "axpy");
    EXPECT_EQ(meter.compilations(), 0U);

    const ScratchDirectory scratch;
    for (const int value : {1, 2}) {
        std::ofstream(scratch.path() / "value.h") << "#define VALUE " << value;
        array out(1, s32);
        CudaKernel("#include <value.h>\n__global__ void f(int* out) { *out = VALUE; }", "f",
                   {"-I" + scratch.path().string()})({1, 1}, out);
        EXPECT_EQ(out.scalar<int>(), value);
    }
}

TEST_F(CudaUserKernel, IsReplayedInAStep) {
    const CudaKernel axpy(axpySource, "axpy");
    array y = af::constant(1, 1000);
    array x = af::constant(1, 1000);
    const Step step = capture({&x, &y}, [&] {
        axpy(Launch::over(1000), y, x, 2.0F, dim_t{1000});
        x = x + y;
    });
    for (int i = 0; i < 3; ++i) step();
    EXPECT_TRUE(matches(y, af::constant(41, 1000)));
    EXPECT_TRUE(matches(x, af::constant(56, 1000)));
}

TEST_F(CudaUserKernel, AndKilnsOwnStayLoadedForAStepInAProcessThatKeepsFew) {
    expectInProcessWith("KILN_KERNELS_KEPT", "1", [] {
        array y = af::constant(1, 1000);
        const Step step = capture({&y}, [&] {
            CudaKernel(axpySource, "axpy")(Launch::over(1000), y, af::constant(1, 1000), 2.0F, dim_t{1000});
            y = af::medfilt1(af::medfilt1(2 * y, 3, AF_PAD_SYM), 5, AF_PAD_SYM);
        });
        const CudaKernel other("__global__ void other() {}", "other");
        af::medfilt1(af::sin(y), 7).eval();
        for (int i = 0; i < 3; ++i) step();
        EXPECT_TRUE(matches(y, af::constant(36, 1000)));
    });
}

TEST_F(CudaUserKernel, ConvertsNarrowTypesAsKilnDoes) {
    const std::string source = R"(
        #include <cuda_bf16.h>
        #include <cuda_fp8.h>
        template <int format, class Wide> __global__ void narrow(void* out, const Wide* in, long long n) {
            const long long i = blockIdx.x * (long long)blockDim.x + threadIdx.x;
            if (i >= n) return;
            if (format == 0) ((__nv_bfloat16*)out)[i] = __nv_bfloat16(in[i]);
            if (format == 1) ((__nv_fp8_e4m3*)out)[i] = __nv_fp8_e4m3(in[i]);
            if (format == 2) ((unsigned char*)out)[i] = __nv_cvt_double_to_fp8(in[i], __NV_NOSAT, __NV_E5M2);
            if (format == 3) ((__half*)out)[i] = __half(in[i]);
        }
        template <class Narrow> __global__ void widen(float* out, const Narrow* in) {
            out[blockIdx.x] = float(in[blockIdx.x]);
        })";
    const std::pair<af::dtype, std::string> formats[] = {
        {bf16, "__nv_bfloat16"}, {f8e4m3, "__nv_fp8_e4m3"}, {f8e5m2, "__nv_fp8_e5m2"}, {f16, "__half"}};
    for (int format = 0; const auto& [type, name] : formats) {
        const array all = Host::everyValue(type).upload();
        array widened(all.dims());
        CudaKernel(source, "widen<" + name + ">")({all.elements(), 1}, widened, all);
        EXPECT_TRUE(matches(all.as(f32), widened, {.signedZeros = true})) << name;
        for (const af::dtype wide : {f32, f64}) {
            const array in = af::join(0, Host::aroundEveryTie(type, wide).upload(), all.as(wide));
            array narrowed(in.dims(), type);
            CudaKernel(source, core::concat("narrow<", format, wide == f32 ? ", float>" : ", double>"))(
                Launch::over(in.elements()), narrowed, in, in.elements());
            EXPECT_TRUE(matches(in.as(type), narrowed, {.signedZeros = true})) << name;
        }
        ++format;
    }
}

}  // namespace
}  // namespace kiln::test
