#include <gmock/gmock.h>

#include "core/meter.hpp"

namespace kiln::test {
namespace {

using af::array;
using testing::HasSubstr;

array stored(const af::dim4& dims) { return Host::randomWhole(f32, dims, 1).upload(); }

KILN_SUITE(Explain, everyBackend());

TEST_P(Explain, ShowsWhatIsFusedReadAndStored) {
    const array x = stored(250000);
    const array difference = x - stored(250000);
    EXPECT_EQ(explain(af::sum(difference * difference)),
              "kernel 1: 2 load, sub, mul -> reduce Sum f32\n"
              "    lines: 1, of 250000; reads 2 MB; stores 4 bytes\n"
              "1 kernel stores 4 bytes\n");
}

TEST_P(Explain, FollowsAResultToTheKernelThatReadsIt) {
    const array x = stored({500, 500});
    EXPECT_EQ(explain(x - af::max(x, 1)),
              "kernel 1: load -> reduce Max f32\n"
              "    lines: 500, of 500; reads 1 MB; stores 2 kB\n"
              "kernel 2: 2 load, sub -> store f32\n"
              "    points: 500x500; reads 1 MB; reads 2 kB from kernel 1; stores 1 MB\n"
              "2 kernels store 1 MB\n");
}

TEST_P(Explain, NamesFoldsAndRows) {
    const array x = stored({3, 5000});
    EXPECT_THAT(explain(af::sqrt(af::sum(x * x, 0))),
                testing::AllOf(HasSubstr("mul, fold Sum, sqrt -> store f32"), HasSubstr("loops: 3")));
    EXPECT_THAT(explain(x / af::sum(x, 0)), HasSubstr("row Sum, div -> store f32"));
}

TEST_P(Explain, HasNoKernelForWhatIsStored) {
    const array x = stored(10);
    for (const array& in : {x, array(x(af::seq(2, 5))), array()})
        EXPECT_EQ(explain(in), "no kernel: the values are stored\n");
}

TEST_P(Explain, RunsNothingAndChangesNothing) {
    const array x = stored({300, 400});
    const array shared = af::exp(x / 8) + af::randu(300, 400);
    const array result = af::sum(shared - af::sum(shared, 1), 0);
    const Meter meter;
    const unsigned long long allocations = counters().allocations;
    const std::string first = explain(result);
    EXPECT_EQ(explain(result), first);
    EXPECT_EQ(meter.launches() + meter.compilations() + meter.bytesStored() + meter.peakBytes(), 0);
    EXPECT_EQ(counters().allocations, allocations);
}

TEST_P(Explain, TakesAResultTooLargeForMemory) {
    EXPECT_THAT(explain(stored({1000000, 1}) * stored({1, 1000000})), HasSubstr("1 kernel stores 4 TB"));
}

TEST_P(Explain, RefusesASparseMatrix) {
    EXPECT_TRUE(throws(AF_ERR_ARG, {"explain", "sparse"}, [] { explain(af::sparse(af::identity(3, 3))); }));
}

TEST_P(Explain, HasAFormInC) {
    const array doubled = 2 * stored(10);
    char* text = nullptr;
    ASSERT_EQ(kiln_explain(&text, doubled.get()), AF_SUCCESS);
    EXPECT_EQ(text, explain(doubled));
    af_free_host(text);
    EXPECT_EQ(kiln_explain(nullptr, doubled.get()), AF_ERR_ARG);
}

}  // namespace
}  // namespace kiln::test
