// Times Kiln's linear algebra, Fourier transforms and sparse products against the bare library calls that
// give the same results. The exit status is 1 if a case fails or disagrees with its peer, whatever the times
// are.
#include <arrayfire.h>
#include <benchmark/benchmark.h>

#include <cstdio>
#include <exception>
#include <string>

#include "cases.hpp"

namespace kiln::bench {
namespace {

struct Platform {
    const char* name;
    af::Backend backend;
    std::unique_ptr<Peer> (*makePeer)();
    std::optional<af::dim4> Case::*shape;
};

constexpr Platform platforms[] = {
    {"cpu", AF_BACKEND_CPU, makeCpuPeer, &Case::cpuShape},
#ifdef KILN_CUDA
    {"cuda", AF_BACKEND_CUDA, makeCudaPeer, &Case::cudaShape},
#endif
};

Measurement measureCase(const Platform& platform, const Case& subject, const af::dim4& shape) {
    af::setBackend(platform.backend);
    // What earlier cases left in the pool could hide an allocation.
    af::deviceGC();
    af::setSeed(1);
    const std::unique_ptr<Peer> peer = platform.makePeer();
    return measure(subject.prepare(*peer, shape), *peer);
}

void report(benchmark::State& state, const Measurement& measured) {
    state.SetIterationTime(measured.kilnSeconds);
    state.counters["kiln_ms"] = 1e3 * measured.kilnSeconds;
    state.counters["peer_ms"] = 1e3 * measured.peerSeconds;
    state.counters["ratio"] = measured.ratio;
    state.counters["allocations"] = static_cast<double>(measured.allocations);
    state.counters["pairs"] = measured.pairs;
}

void registerCase(const Platform& platform, const Case& subject, const af::dim4& shape) {
    std::string name = std::string(platform.name) + '/' + subject.name;
    for (dim_t axis = 0; axis < shape.ndims(); ++axis) {
        name += (axis == 0 ? '/' : 'x') + std::to_string(shape[axis]);
    }
    const auto run = [=](benchmark::State& state) {
        while (state.KeepRunning()) {
            try {
                report(state, measureCase(platform, subject, shape));
            } catch (const std::exception& error) {
                state.SetLabel(error.what());
                state.SkipWithError(error.what());
            }
        }
    };
    // `measure` does the repeating. Google Benchmark would prepare the case anew for each count that it
    // tries.
    benchmark::RegisterBenchmark(name.c_str(), run)->Iterations(1)->UseManualTime();
}

void registerCases(const Platform& platform) {
    if ((af::getAvailableBackends() & platform.backend) == 0) {
        std::fprintf(stderr, "The %s backend is unavailable, so its cases are skipped\n", platform.name);
        return;
    }
    for (const auto family : {productCases, solverCases, spectrumCases, signalCases}) {
        for (const Case& subject : family()) {
            if (const auto& shape = subject.*platform.shape) registerCase(platform, subject, *shape);
        }
    }
}

/// A line for each case. --benchmark_out writes the same counters as JSON.
class Table final : public benchmark::BenchmarkReporter {
public:
    bool ReportContext(const Context&) override {
        std::printf("%-40s %9s %9s %6s %11s %6s\n", "case", "Kiln, ms", "peer, ms", "ratio", "allocations",
                    "pairs");
        return true;
    }

    void ReportRuns(const std::vector<Run>& runs) override {
        for (const Run& run : runs) {
            if (run.run_type == Run::RT_Iteration) print(run);
        }
        std::fflush(stdout);
    }

    bool sawFailure() const { return sawFailure_; }

private:
    void print(const Run& run) {
        const char* name = run.run_name.function_name.c_str();
        // The label, because the fields for an error differ between versions of Google Benchmark.
        if (!run.report_label.empty()) {
            std::printf("%-40s ERROR: %s\n", name, run.report_label.c_str());
            sawFailure_ = true;
            return;
        }
        const auto counter = [&](const char* key) { return run.counters.at(key).value; };
        std::printf("%-40s %9.3f %9.3f %6.2f %11.0f %6.0f\n", name, counter("kiln_ms"), counter("peer_ms"),
                    counter("ratio"), counter("allocations"), counter("pairs"));
    }

    bool sawFailure_ = false;
};

}  // namespace
}  // namespace kiln::bench

int main(int argc, char** argv) {
    benchmark::Initialize(&argc, argv);
    if (benchmark::ReportUnrecognizedArguments(argc, argv)) return 2;
    for (const auto& platform : kiln::bench::platforms) kiln::bench::registerCases(platform);
    kiln::bench::Table table;
    benchmark::RunSpecifiedBenchmarks(&table);
    benchmark::Shutdown();
    return table.sawFailure() ? 1 : 0;
}
