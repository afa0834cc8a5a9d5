#include "stress/soak.hpp"

namespace kiln::test {
namespace {

KILN_SUITE(LongSoak, everyBackend());

TEST_P(LongSoak, AMillionMixedOperationsLeaveMemoryBounded) { expectBoundedMemory(1'000'000); }

}  // namespace
}  // namespace kiln::test
