// Memory stays bounded however long a program runs. test/large has the same with a million operations.
#include "stress/soak.hpp"

namespace kiln::test {
namespace {

KILN_SUITE(Soak, everyBackend());

TEST_P(Soak, MixedOperationsLeaveMemoryBounded) { expectBoundedMemory(40'000); }

TEST_P(Soak, TheFootprintShowsALeak) {
    constexpr int count = 10'000;
    const af::array parent = af::constant(0, 10).copy();
    const Footprint before = Footprint::now();
    if (before.heap == 0) GTEST_SKIP() << "a sanitizer has replaced the heap";

    std::vector<af::array> leaked{af::array(mebibyte, u8)};
    for (int i = 0; i < count; ++i) leaked.emplace_back(parent(0));
    const std::vector<char> touched(8 * mebibyte, 1);
    const Footprint growth = Footprint::now() - before;
    EXPECT_EQ(growth.pool, mebibyte);
    EXPECT_GE(growth.heap, 8 * mebibyte + 100 * count);
    EXPECT_GE(growth.resident, 4 * mebibyte);
}

// FFTW remembers how it planned each length, long after the plan has gone.
TEST(Transforms, OfEverNewLengthsLeaveTheHeapBounded) {
    const BackendScope scope(AF_BACKEND_CPU);
    const auto footprintAfter = [](dim_t shortest, dim_t longest) {
        for (dim_t length = shortest; length < longest; ++length) af::fft(af::constant(1, length, c32));
        // The same plans are then in the cache.
        for (dim_t length = 2; length < 20; ++length) af::fft(af::constant(1, length, c32));
        return Footprint::now();
    };
    const Footprint warm = footprintAfter(20, 300);
    EXPECT_LE((footprintAfter(300, 2000) - warm).heap, 96 * kibibyte);
}

}  // namespace
}  // namespace kiln::test
