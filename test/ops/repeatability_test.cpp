// Floating-point sums round differently in each order, so equal bits show a fixed order.
#include <gmock/gmock.h>

#include <cstdlib>
#include <iostream>
#include <string>
#include <string_view>
#include <thread>

#include "ops/reductions.hpp"

namespace kiln::test {
namespace {

using af::array;

/// Its runs of equal keys are of this length: many to a GPU's tile, few enough to park, and many tiles long.
constexpr std::array runLengths{7, 301, 100003};

/// Reductions and scans of one long vector, and of the matrices that it makes.
class Workload {
public:
    /// A multiple of this suits every shape.
    static constexpr dim_t rowLength = 1004;

    Workload(af::dtype type, dim_t rows) {
        af::randomEngine engine(AF_RANDOM_ENGINE_PHILOX, 1);
        vector_ = af::randu(af::dim4(rows * rowLength), type, engine) - 0.5;
        vector_.eval();
    }

    /// A line for each result, with a hash of its bits.
    std::string fingerprint() const {
        const dim_t length = vector_.elements();
        const array wide = af::moddims(vector_, 4, length / 4);
        const array tall = af::moddims(vector_, length / 4, 4);
        std::string lines;
        const auto add = [&](const std::string& name, const array& result) {
            lines += name + ' ' + std::to_string(hashOf(result)) + '\n';
        };
        add("sum", af::sum(vector_));
        add("sum wide", af::sum(wide, 1));
        add("product", af::product(1 + vector_ / 1024));
        add("accum", af::accum(vector_));
        add("accum wide", af::accum(wide, 1));
        for (const int run : runLengths) {
            const array keys = keysFor(length, run);
            add("sumByKey " + std::to_string(run), reduceByKey(Reduction::sum, keys, vector_, 0).values);
        }
        // The other types differ from f32 only in the size of the states that these have already combined.
        if (vector_.type() != f32) return lines;

        const array rows = af::moddims(vector_, rowLength, length / rowLength);
        const array keys = keysFor(length, runLengths[1]);
        add("sum tall", af::sum(tall, 0));
        add("mean", af::mean(vector_));
        add("rows", rows - af::sum(rows, 0));
        add("accum tall", af::accum(tall, 0));
        add("running product", af::scan(1 + vector_ / 1024, 0, AF_BINARY_MUL));
        add("scanByKey", af::scanByKey(keys, vector_));
        add("sumByKey tall", reduceByKey(Reduction::sum, keys(af::seq(tall.dims(0))), tall, 0).values);
        add("productByKey", reduceByKey(Reduction::product, keys, 1 + vector_ / 1024, 0).values);

        const Operator plus = std::plus<array>();
        array runs;
        array totals;
        kiln::reduceByKey(runs, totals, keys, vector_, plus);
        add("operator by key", totals);
        add("operator scan", kiln::scan(vector_, plus));
        add("operator reduce", kiln::reduce(vector_, plus));
        return lines;
    }

private:
    static array keysFor(dim_t length, int run) { return (af::range(af::dim4(length), 0, s32) / run).copy(); }

    std::size_t hashOf(const array& result) const {
        if (bytes_.size() < result.bytes()) bytes_.resize(result.bytes());
        result.host(bytes_.data());
        return std::hash<std::string_view>()({bytes_.data(), result.bytes()});
    }

    array vector_;
    mutable std::string bytes_;
};

constexpr std::array types{f32, f64, c32};
constexpr dim_t rowsOnCpu = 1201;

KILN_SUITE_OVER(Repeatability, everyTarget(), types);

TEST_P(Repeatability, EveryRunGivesTheSameBits) {
    // Past 1024 tiles a GPU looks back over three levels, and has more tiles than it can run at once.
    const dim_t rowsOnGpu = hugeLength * sizeOf(f32) / sizeOf(subject()) / Workload::rowLength + 1;
    const Workload workload(subject(), onGpu() ? rowsOnGpu : rowsOnCpu);
    const std::string first = workload.fingerprint();
    const int runs = onGpu() ? 100 : 3;
    for (int run = 1; run < runs; ++run) ASSERT_EQ(workload.fingerprint(), first) << "run " << run;
}

std::string fingerprintOfEachType() {
    std::string lines;
    for (const af::dtype type : types) lines += Workload(type, rowsOnCpu).fingerprint();
    return lines;
}

std::vector<Target> cpuTargets() {
    std::vector<Target> targets = everyTarget();
    std::erase_if(targets, [](const Target& target) { return target.backend != AF_BACKEND_CPU; });
    return targets;
}

KILN_SUITE(ThreadCounts, cpuTargets());

TEST_P(ThreadCounts, OneTwoAndSixteenGiveTheSameBits) {
    const std::string here = fingerprintOfEachType();
    for (const char* threads : {"1", "2", "16"}) {
        // The child runs this test from its start, with the variable already set. So it prints its own
        // `here`.
        const VariableScope limit("KILN_NUM_THREADS", threads);
        EXPECT_EXIT((std::cerr << here, std::exit(0)), testing::ExitedWithCode(0), testing::HasSubstr(here))
            << threads << " threads";
    }
    if (std::thread::hardware_concurrency() < 16)
        GTEST_SKIP() << "Kiln uses no more threads than there are cores";
}

}  // namespace
}  // namespace kiln::test
