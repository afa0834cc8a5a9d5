// Kiln's benchmarks. The exit status is 1 if a case fails or gives a wrong result, whatever the times are.
#include <arrayfire.h>
#include <benchmark/benchmark.h>

#include <cstdio>
#include <exception>
#include <string>

#include "fused/baselines.hpp"
#include "library/peer.hpp"
#include "suite.hpp"
#include "table.hpp"

namespace kiln::bench {
namespace {

constexpr Platform platforms[] = {
    {"cpu", AF_BACKEND_CPU, makeCpuBaselines, makeCpuPeer},
#ifdef KILN_CUDA
    {"cuda", AF_BACKEND_CUDA, makeCudaBaselines, makeCudaPeer},
#endif
};

struct Family {
    const char* name;
    std::vector<Case> (*cases)(const Platform&);
};

constexpr Family families[] = {
    {"sweep", sweepCases},        {"fused", fusedCases},     {"program", programCases},
    {"first_use", firstUseCases}, {"library", libraryCases}, {"operator", operatorCases},
    {"tensor", tensorCases},
#ifdef KILN_OPENCV
    {"image", imageCases},
#endif
};

/// The bytes that a plain copy reads and writes in a second, if it is too large for any cache.
double measureCopyRate(const Platform& platform) {
    constexpr dim_t floats = dim_t{1} << 28;
    const std::unique_ptr<Baselines> baselines = platform.makeBaselines();
    const af::array from = stored(af::randu(floats));
    const af::array to(floats);
    const Call copy = [&, out = addressOf(to), in = addressOf(from)] {
        baselines->copy(out, in, from.bytes());
    };
    copy();
    const double seconds = measure({.fewestSamples = 9}, batchesOf(copy, 10e-3)).seconds;
    baselines->quieten();
    return bytesOf({from, to}) / seconds;
}

/// Runs the cases and prints their rows. Google Benchmark selects them, and writes --benchmark_out.
class Runner final : public benchmark::BenchmarkReporter {
public:
    void enlist(const Platform& platform) {
        if ((af::getAvailableBackends() & platform.backend) == 0) {
            std::fprintf(stderr, "The %s backend is unavailable, so its cases are skipped\n", platform.name);
            return;
        }
        for (const Family& family : families) {
            for (Case& subject : family.cases(platform)) {
                subject.name = std::string(platform.name) + '/' + family.name + '/' + subject.name;
                const auto body = [this, &platform, subject](benchmark::State& state) {
                    while (state.KeepRunning()) attempt(state, platform, subject);
                };
                // `measure` does the repeating. Google Benchmark would prepare the case anew for each count
                // that it tries.
                benchmark::RegisterBenchmark(subject.name.c_str(), body)->Iterations(1)->UseManualTime();
            }
        }
    }

    bool sawFailure() const { return sawFailure_; }

    // These keep Google Benchmark's own table off the console.
    bool ReportContext(const Context&) override { return true; }
    void ReportRuns(const std::vector<Run>&) override { std::fflush(stdout); }

private:
    void attempt(benchmark::State& state, const Platform& platform, const Case& subject) {
        try {
            enter(platform);
            af::setSeed(1);
            const Measurement measured = subject.run();
            const Row row = rowOf(measured, copyRate_);
            printRow(subject.name, row);
            state.SetIterationTime(measured.seconds);
            for (const Cell& cell : row) {
                if (cell.value) state.counters[cell.column] = *cell.value;
            }
        } catch (const std::exception& error) {
            const auto* kilns = dynamic_cast<const af::exception*>(&error);
            const bool tooLarge = kilns != nullptr && kilns->err() == AF_ERR_NO_MEM;
            printRemark(tooLarge ? "SKIPPED " + subject.name + ": it does not fit in the device's memory"
                                 : "FAILED " + subject.name + ": " + error.what());
            sawFailure_ = sawFailure_ || !tooLarge;
            state.SkipWithError(error.what());
        }
    }

    /// Starts a platform's table at its first case, so that a platform that is filtered out costs nothing.
    void enter(const Platform& platform) {
        if (active_ == &platform) return;
        af::setBackend(platform.backend);
        copyRate_ = measureCopyRate(platform);
        printHeading(copyRate_);
        active_ = &platform;
    }

    const Platform* active_ = nullptr;
    double copyRate_ = 0;
    bool sawFailure_ = false;
};

}  // namespace
}  // namespace kiln::bench

int main(int argc, char** argv) {
    benchmark::Initialize(&argc, argv);
    if (benchmark::ReportUnrecognizedArguments(argc, argv)) return 2;
    kiln::bench::Runner runner;
    for (const auto& platform : kiln::bench::platforms) runner.enlist(platform);
    const bool anyMatched = benchmark::RunSpecifiedBenchmarks(&runner) > 0;
    benchmark::Shutdown();
    return anyMatched && !runner.sawFailure() ? 0 : 1;
}
