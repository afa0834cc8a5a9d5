// Floating-point sums round differently in each order, so equal bits show a fixed order.
#include <cstdlib>
#include <iostream>
#include <string>

#include "ops/reductions.hpp"

namespace kiln::test {
namespace {

/// A hash of each of several sums and scans of one long vector.
std::string fingerprint() {
    const af::array vector = Host::random(f32, {1200004}, 1).upload();
    const af::array wide = af::moddims(vector, 4, vector.elements() / 4);
    const af::array tall = af::moddims(vector, vector.elements() / 4, 4);
    std::string hashes;
    const auto add = [&](const af::array& result) {
        std::string bytes(result.bytes(), 0);
        result.host(bytes.data());
        hashes += std::to_string(std::hash<std::string>()(bytes)) + ' ';
    };
    for (const af::array& result : {af::sum(vector), af::sum(wide, 1), af::sum(tall, 0), af::mean(vector),
                                    af::accum(vector), af::accum(wide, 1), af::accum(tall, 0)}) {
        add(result);
    }
    for (const int run : {7, 100003}) {
        const af::array keys = af::range(vector.dims(), 0, s32) / run;
        add(reduceByKey(Reduction::sum, keys, vector, 0).values);
        add(reduceByKey(Reduction::sum, keys(af::seq(tall.dims(0))), tall, 0).values);
    }
    return hashes;
}

KILN_SUITE(Repeatability, everyTarget());

TEST_P(Repeatability, EveryRunGivesTheSameBits) {
    const std::string first = fingerprint();
    for (int run = 0; run < 4; ++run) EXPECT_EQ(fingerprint(), first);
}

TEST_P(Repeatability, AnotherProcessWithFewerThreadsGivesTheSameBits) {
    const std::string here = fingerprint();
    for (const char* threads : {"1", "3"}) {
        // The child runs this test from its start, with the variable already set.
        const VariableScope limit("KILN_NUM_THREADS", threads);
        EXPECT_EXIT((std::cerr << here, std::exit(0)), testing::ExitedWithCode(0), here)
            << threads << " threads";
    }
}

}  // namespace
}  // namespace kiln::test
