// kiln_first_use cpu | cuda CACHE_FOLDER: prints the seconds that a new process takes to get its first
// result.
#include <arrayfire.h>

#include <array>
#include <chrono>
#include <cstdio>
#include <cstdlib>
#include <exception>
#include <stdexcept>
#include <string_view>

namespace {

using Clock = std::chrono::steady_clock;

void createContext(const char* cacheFolder) {
    setenv("KILN_KERNEL_CACHE", cacheFolder, 1);
    // The driver has a cache of its own, which NVRTC can use too.
    setenv("CUDA_CACHE_PATH", cacheFolder, 1);
    af::setBackend(AF_BACKEND_CUDA);
    const float one = 1;
    const af::array upload(1, &one);
    af::sync();
}

void computeFirstResult() {
    using Values = std::array<float, 4>;
    const Values a{1, 2, 3, 4};
    const Values b{10, 20, 30, 40};
    Values sum{};
    (af::array(a.size(), a.data()) + af::array(b.size(), b.data())).host(sum.data());
    for (std::size_t i = 0; i < sum.size(); ++i) {
        if (sum[i] != a[i] + b[i]) throw std::runtime_error("the sum is wrong");
    }
}

}  // namespace

int main(int argc, char** argv) try {
    Clock::time_point start = Clock::now();
    if (argc == 2 && argv[1] == std::string_view("cpu")) {
        af::setBackend(AF_BACKEND_CPU);
    } else if (argc == 3 && argv[1] == std::string_view("cuda")) {
        // Every CUDA program pays for this, whatever its library.
        createContext(argv[2]);
        start = Clock::now();
    } else {
        throw std::runtime_error("the arguments must be cpu, or cuda and a folder for the kernel cache");
    }
    computeFirstResult();
    std::printf("%.9f\n", std::chrono::duration<double>(Clock::now() - start).count());
    return 0;
} catch (const std::exception& error) {
    std::fprintf(stderr, "kiln_first_use: %s\n", error.what());
    return 1;
}
