// What the plug-in asks of CUDA, which only the emulator can see.
#include <dlfcn.h>
#include <gmock/gmock.h>

#include "backend/cuda/compiler.hpp"
#include "backend/cuda/library/solver.hpp"
#include "core/kernel.hpp"
#include "cuda/fails.hpp"
#include "cuda/gpu_test.hpp"
#include "emulator/emulator.hpp"

namespace kiln::test {
namespace {

using core::concat;
using core::Matrices;
using core::Type;
using testing::Each;
using testing::ElementsAre;
using testing::EndsWith;

/// A queue of the plug-in, without libkiln. Its blocks have exact sizes.
class BareQueue : core::Services {
public:
    explicit BareQueue(int device) : queue_(backend().openQueue(device, *this)) {}

    core::Library& library() const { return queue_->library(); }

    /// Two of them, which the host can read and write.
    Matrices matrices(Type type, core::Index rows, core::Index columns) {
        const auto& block = blocks_.emplace_back(workspace(2 * rows * columns * core::sizeOf(type)));
        return {type, block.get(), rows, columns, rows, 2, rows * columns};
    }

private:
    static core::Backend& backend() {
        static const auto loaded =
            static_cast<const core::Plugin*>(
                dlsym(dlopen((buildDirectory() / "lib/libkiln_cuda.so").c_str(), RTLD_NOW), "kiln_plugin"))
                ->create();
        return *loaded;
    }

    core::Workspace workspace(std::size_t bytes) override {
        return {queue_->allocate(bytes), [this](void* block) { queue_->free(block); }};
    }
    void releaseIdleMemory() override {}
    void countCompilation() override {}
    std::vector<core::Kernel> upcomingKernels() override { return {}; }
    std::filesystem::path kernelCacheDirectory() override { return {}; }

    std::unique_ptr<core::Queue> queue_;
    std::vector<core::Workspace> blocks_;
};

TEST(EmulatedSolver, IsGivenTheWorkspaceOfEachCallsOwnQuery) {
    constexpr core::Index order = 300;
    BareQueue queue(0);
    core::Library& library = queue.library();
    const auto expectCalled = [](const char* routine) {
        EXPECT_THAT(emulator::takeSolverCalls(), ElementsAre(EndsWith(routine), EndsWith(routine)));
    };
    for (const Type type : {Type::f32, Type::f64, Type::c32, Type::c64}) {
        const Matrices a = queue.matrices(type, order, order);
        const Matrices b = queue.matrices(type, order, order);
        const Matrices column = queue.matrices(type, order, 1);
        const Matrices outcomes = queue.matrices(Type::s32, 1, 1);
        library.geqrf(a, column);
        expectCalled("geqrf");
        library.orgqr(a, column);
        expectCalled("gqr");
        library.ormqr(core::MatrixForm::adjoint, a, column, b);
        expectCalled("mqr");
        library.getrf(a, queue.matrices(Type::s32, order, 1));
        expectCalled("getrf");
        library.potrf({}, a, outcomes);
        expectCalled("potrf");
        library.gesvd(a, column, b, b, outcomes);
        expectCalled("gesvd");
        library.heevd(a, column, a, outcomes);
        expectCalled("syevd");
        if constexpr (cuda::Solver::hasGeev) {
            library.geev(a, column, b, outcomes);
            expectCalled("geev");
        }
    }
}

TEST(EmulatedSolver, IsGivenZerosInTheOutputsThatItReads) {
    constexpr core::Index order = 300;
    BareQueue queue(0);
    const auto elements = [](const Matrices& batch) {
        return std::span(batch.at<double>(0), batch.count * batch.stride);
    };
    const Matrices a = queue.matrices(Type::f64, order, order);
    const Matrices tau = queue.matrices(Type::f64, order, 1);
    queue.library().geqrf(a, tau);
    EXPECT_THAT(elements(tau), Each(0.0));
    if constexpr (cuda::Solver::hasGeev) {
        const Matrices vectors = queue.matrices(Type::f64, order, order);
        queue.library().geev(a, queue.matrices(Type::c64, order, 1), vectors,
                             queue.matrices(Type::s32, 1, 1));
        EXPECT_THAT(elements(vectors), Each(0.0));
    }
    emulator::takeSolverCalls();
}

// kiln::eig sorts its results, which the emulator cannot.
TEST(EmulatedLibrary, FindsTheEigenvaluesOfSmallMatrices) {
    constexpr int order = 5;
    BareQueue queue(0);
    const Matrices rotations = queue.matrices(Type::f64, order, order);
    const Matrices values = queue.matrices(Type::c64, order, 1);
    for (int i = 0; i < 2 * order * order; ++i)
        rotations.at<double>(0)[i] = i % order == (i / order + 1) % order;
    queue.library().geev(rotations, values, queue.matrices(Type::f64, order, order),
                         queue.matrices(Type::s32, 1, 1));
    // They are the roots of unity.
    std::complex<double> sum;
    for (const auto root : std::span(values.at<std::complex<double>>(0), 2 * order)) {
        EXPECT_LT(std::abs(std::pow(root, order) - 1.0), 1e-13) << root;
        sum += root;
    }
    EXPECT_LT(std::abs(sum), 1e-13);
}

TEST(EmulatedDevices, HaveTheTensorCoresOfTheirOwnGeneration) {
    for (int device = 0; device < std::ssize(emulator::capabilities); ++device) {
        const BareQueue queue(device);
        EXPECT_EQ(queue.library().multiplies(Type::bf16), emulator::capabilities[device] >= 80);
        EXPECT_EQ(queue.library().multiplies(Type::f8e4m3), emulator::capabilities[device] >= 89);
    }
}

class EmulatedGpus : public GpuTest {
protected:
    /// Its search for pivots uses an instruction that older devices lack.
    static void expectFactorizes() {
        af::array packed = 2 - af::identity({2, 2, 9});
        af::array pivots;
        af::luInPlace(pivots, packed, false);
        EXPECT_TRUE(matches(packed, model::tile(Host(f32, {2, 2}, {2, 0.5, 1, 1.5}), {1, 1, 9})));
    }
};

TEST_F(EmulatedGpus, EachGetCodeForThemselves) {
    const std::array targets{concat("sm_90"), concat("sm_75"),
                             concat("compute_", cuda::supportedCapabilities().back())};
    ASSERT_EQ(af::getDeviceCount(), targets.size());
    for (const int device : {2, 1, 0}) {
        af::setDevice(device);
        expectFactorizes();
        EXPECT_THAT(emulator::loadedTargets(device),
                    testing::AllOf(testing::Not(testing::IsEmpty()), Each(targets[device])));
    }
}

TEST_F(EmulatedGpus, RunWorkOnTheDeviceOfItsOperands) {
    af::setDevice(1);
    const af::array second = Host::column(f32, {1, 2}).upload();
    af::setDevice(0);
    const af::array first = Host::column(f32, {10, 20}).upload();
    EXPECT_TRUE(matches(second + second, Host::column(f32, {2, 4})));
    EXPECT_TRUE(matches(first + second, Host::column(f32, {11, 22})));
}

TEST_F(EmulatedGpus, TakePtxForAnOlderTargetWhenTold) {
    expectInProcessWith("KILN_CUDA_PTX", "75", [] {
        expectFactorizes();
        EXPECT_THAT(emulator::loadedTargets(0), Each("compute_75"));
        EXPECT_FALSE(BareQueue(0).library().multiplies(Type::bf16));
    });
}

TEST_F(EmulatedGpus, NameABadSetting) {
    for (const char* variable : {"KILN_KERNELS_KEPT", "KILN_CUDA_PTX"}) {
        const VariableScope scope(variable, "0");
        EXPECT_TRUE(fails(core::Status::argument, {variable, "positive"}, [] { BareQueue(0); }));
    }
}

TEST_F(EmulatedGpus, UnloadTheKernelsThatWereUsedLongestAgo) {
    expectInProcessWith("KILN_KERNELS_KEPT", "2", [] {
        const CudaKernel held("__global__ void set(float* x) { *x = 7; }", "set");
        af::array x = Host::column(f32, {-4}).upload();
        for (int round = 0; round < 2; ++round) {
            for (af::array (*function)(const af::array&) :
                 {af::abs, af::floor, af::ceil, af::round, af::trunc})
                EXPECT_EQ(std::abs(function(x).scalar<float>()), 4);
        }
        EXPECT_EQ(emulator::loadedTargets(0).size(), 2 + 1);
        for (const char* name : {"a", "b", "c", "d"})
            CudaKernel(concat("__global__ void ", name, "() {}"), name);
        EXPECT_EQ(emulator::loadedTargets(0).size(), 2 + 2 + 1);
        held({1, 1}, x);
        EXPECT_EQ(x.scalar<float>(), 7);
    });
}

}  // namespace
}  // namespace kiln::test
