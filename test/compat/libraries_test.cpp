// libaf, libafcpu and libafcuda. This program links libafcpu alone, and opens the others as a binding does. A
// copy of the oracle, under the CUDA plug-in's name, stands for a GPU.
#include <arrayfire.h>
#include <dlfcn.h>
#include <gmock/gmock.h>
#include <kiln/operators.h>

#include <cmath>
#include <cstdlib>
#include <functional>
#include <numbers>
#include <string>
#include <thread>
#include <type_traits>

namespace {

using testing::ExitedWithCode;

class Library {
public:
    explicit Library(const std::string& file)
        : handle_(dlopen((LIBRARY_FOLDER "/" + file).c_str(), RTLD_NOW)) {}

    bool isLoaded() const { return handle_ != nullptr; }
    af_err setBackend(af_backend backend) const { return call<af_set_backend>("af_set_backend", backend); }

    /// In libkiln this one calls a C function, which must not lead to the libafcpu that the program links.
    af_backend activeBackend() const { return call<af::getActiveBackend>("_ZN2af16getActiveBackendEv"); }

    af_backend backendOfNewArray() const {
        af_array array = nullptr;
        const dim_t length = 3;
        af_backend backend = AF_BACKEND_DEFAULT;
        EXPECT_EQ(call<af_constant>("af_constant", &array, 1.0, 1U, &length, f32), AF_SUCCESS);
        EXPECT_EQ(call<af_get_backend_id>("af_get_backend_id", &backend, array), AF_SUCCESS);
        EXPECT_EQ(call<af_release_array>("af_release_array", array), AF_SUCCESS);
        return backend;
    }

private:
    template <auto Function, class... Arguments>
    std::invoke_result_t<decltype(Function), Arguments...> call(const char* name,
                                                                Arguments... arguments) const {
        return reinterpret_cast<decltype(Function)>(dlsym(handle_, name))(arguments...);
    }

    void* handle_;
};

/// A thread starts with no choice made.
void onNewThread(const std::function<void()>& body) { std::thread(body).join(); }

/// For what happens once a process. `errors` must match all that it writes to stderr.
void inNewProcess(const std::function<void()>& body, const char* errors) {
    EXPECT_EXIT((body(), std::exit(testing::Test::HasFailure())), ExitedWithCode(0), errors);
}

TEST(Afcpu, HasTheFunctionsVariablesAndExceptions) {
    const af::array a = af::range(af::dim4(3, 2), 1) + af::range(af::dim4(3, 2));
    EXPECT_EQ(af::sum<int>(a(af::span, af::end)), 1 + 2 + 3);
    EXPECT_EQ(af::Pi, std::numbers::pi);
    EXPECT_TRUE(std::isnan(af::NaN) && std::isinf(af::Inf));
    EXPECT_THAT([&] { af::matmul(a, a); },
                testing::Throws<af::exception>(testing::Property(&af::exception::err, AF_ERR_SIZE)));
}

TEST(Afcpu, ComputesOnTheCpuWithoutLoadingTheCudaPlugin) {
    const auto isPluginLoaded = [] {
        return dlopen(MOCK_GPU_FOLDER "/libkiln_cuda.so", RTLD_NOW | RTLD_NOLOAD) != nullptr;
    };
    inNewProcess(
        [&] {
            onNewThread([] { EXPECT_EQ(af::getBackendId(af::randu(5)), AF_BACKEND_CPU); });
            af::setBackend(AF_BACKEND_DEFAULT);
            EXPECT_EQ(af::sum<int>(af::range(5)), 10);
            EXPECT_FALSE(isPluginLoaded());
            af::setBackend(AF_BACKEND_CUDA);
            EXPECT_TRUE(isPluginLoaded());
        },
        "^$");
}

TEST(Afcpu, KeepsABackendThatOneThreadSets) {
    onNewThread([] {
        af::setBackend(AF_BACKEND_CUDA);
        EXPECT_EQ(af::getBackendId(af::randu(5)), AF_BACKEND_CUDA);
        onNewThread([] { EXPECT_EQ(af::getActiveBackend(), AF_BACKEND_CPU); });
        EXPECT_EQ(af::getActiveBackend(), AF_BACKEND_CUDA);
        af::setBackend(AF_BACKEND_DEFAULT);
        EXPECT_EQ(af::getActiveBackend(), AF_BACKEND_CPU);
    });
}

TEST(Af, TakesTheGpuUntilToldOtherwise) {
    const Library unified("libaf.so.3");
    ASSERT_TRUE(unified.isLoaded()) << dlerror();
    onNewThread([&] {
        EXPECT_EQ(unified.activeBackend(), AF_BACKEND_CUDA);
        EXPECT_EQ(unified.backendOfNewArray(), AF_BACKEND_CUDA);
        EXPECT_EQ(unified.setBackend(AF_BACKEND_CPU), AF_SUCCESS);
        EXPECT_EQ(unified.backendOfNewArray(), AF_BACKEND_CPU);
    });
}

TEST(Af, TakesTheCpuQuietlyWithoutAGpu) {
    inNewProcess(
        [] {
            unsetenv("KILN_BACKEND_PATH");
            EXPECT_EQ(Library("libaf.so.3").backendOfNewArray(), AF_BACKEND_CPU);
        },
        "^$");
}

TEST(PreferBackend, RefusesWhatIsNoBackend) {
    EXPECT_EQ(kiln_prefer_backend(static_cast<af_backend>(3)), AF_ERR_ARG);
    EXPECT_EQ(af::getActiveBackend(), AF_BACKEND_CPU);
}

TEST(PreferBackend, LeavesACallbackOnItsOperandsBackend) {
    const Library unified("libaf.so.3");
    onNewThread([&] {
        const af::array values = af::range(5);
        af::setBackend(AF_BACKEND_CUDA);
        const af::array total = kiln::reduce(values, [&](const af::array& a, const af::array& b) {
            EXPECT_EQ(unified.activeBackend(), AF_BACKEND_CPU);
            return a + b;
        });
        EXPECT_EQ(total.scalar<float>(), 10);
        EXPECT_EQ(af::getActiveBackend(), AF_BACKEND_CUDA);
    });
}

#ifdef HAS_AFCUDA
TEST(Afcuda, TakesTurnsWithAfcpu) {
    const Library cpu("libafcpu.so.3");
    const Library cuda("libafcuda.so");
    ASSERT_TRUE(cpu.isLoaded() && cuda.isLoaded()) << dlerror();
    for (int turn = 0; turn < 3; ++turn) {
        EXPECT_EQ(cuda.backendOfNewArray(), AF_BACKEND_CUDA);
        EXPECT_EQ(cpu.backendOfNewArray(), AF_BACKEND_CPU);
    }
}

TEST(Afcuda, UsesTheCpuWithoutAGpuAndSaysSoOnce) {
    inNewProcess(
        [] {
            unsetenv("KILN_BACKEND_PATH");
            const Library cuda("libafcuda.so");
            EXPECT_EQ(cuda.activeBackend(), AF_BACKEND_CPU);
            onNewThread([&] { EXPECT_EQ(cuda.backendOfNewArray(), AF_BACKEND_CPU); });
            EXPECT_EQ(cuda.setBackend(AF_BACKEND_CUDA), AF_ERR_LOAD_LIB);
        },
        "^Kiln: using the CPU, because the cuda backend is unavailable: [^\n]*NVIDIA driver[^\n]*\n$");
}

TEST(Afcuda, OpensUnderArrayFiresSonameOnlyWithADriver) {
    const bool isLoaded = Library("libafcuda.so.3").isLoaded();
    const std::string reason = isLoaded ? "" : dlerror();
    EXPECT_EQ(isLoaded, dlopen("libcuda.so.1", RTLD_LAZY) != nullptr);
    EXPECT_TRUE(isLoaded || reason.starts_with("libcuda.so.1")) << reason;
}
#endif

}  // namespace

int main(int argc, char** argv) {
    setenv("KILN_BACKEND_PATH", MOCK_GPU_FOLDER, 1);
    setenv("CUDA_VISIBLE_DEVICES", "", 1);
    GTEST_FLAG_SET(death_test_style, "threadsafe");
    testing::InitGoogleTest(&argc, argv);
    return RUN_ALL_TESTS();
}
