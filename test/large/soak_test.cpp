#include "stress/soak.hpp"

namespace kiln::test {
namespace {

KILN_SUITE(LongSoak, everyBackend());

// It needs the GPU to itself.
TEST_P(LongSoak, AMillionMixedOperationsLeaveMemoryBounded) {
    EXPECT_LE(expectBoundedMemory(1'000'000).gpu, 32 * mebibyte);
}

}  // namespace
}  // namespace kiln::test
