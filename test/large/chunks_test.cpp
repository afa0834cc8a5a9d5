#include <fstream>

#include "core/meter.hpp"

namespace kiln::test {
namespace {

KILN_SUITE(ManyChunks, everyBackend());

/// Unlike getrusage, this does not count what the parent process once had.
double peakResidentBytes() {
    std::ifstream status("/proc/self/status");
    std::string word;
    while (status >> word && word != "VmHWM:") continue;
    double kilobytes = af::NaN;
    status >> kilobytes;
    return 1024 * kilobytes;
}

TEST_P(ManyChunks, FitTenToTheEightRowsInUnder500Megabytes) {
    expectInProcessWith("KILN_EXACT_POOL", "0", [&] {
        const af::array exact = af::range(af::dim4(16), 0, f64);
        LeastSquares problem;
        for (int chunk = 0; chunk < 400; ++chunk) {
            const af::array a = af::randu(250'000, 16, f64);
            problem.add(a, af::matmul(a, exact) + af::randn(250'000, f64));
        }
        af::array x;
        af::array residuals;
        af::array rank;
        problem.solve(x, residuals, rank);
        // Each coefficient has a standard error of sqrt(12 / 10^8), and the noise a length of 10^4.
        EXPECT_TRUE(matches(x, exact, {.absolute = 2e-3}));
        EXPECT_NEAR(residuals.scalar<double>(), 1e4, 5);

        const std::size_t pooled = memory().allocatedBytes;
        std::printf("pool %.0f MB, process %.0f MB\n", pooled / 1e6, peakResidentBytes() / 1e6);
        EXPECT_LT(onGpu() ? pooled : peakResidentBytes(), 500e6);
    });
}

}  // namespace
}  // namespace kiln::test
