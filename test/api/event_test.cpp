// Events. What only a GPU can show is in cuda/interop_test.cpp.
#include "core/meter.hpp"

namespace kiln::test {
namespace {

KILN_SUITE(Events, everyBackend());

TEST_P(Events, CoverPendingReductionsAndDraws) {
    const af::array total = af::sum(af::range(100));
    const af::array noise = af::randu(100);
    af::event done;
    done.mark();
    done.block();
    const Meter meter;
    noise.eval();
    EXPECT_EQ(total.scalar<float>(), 4950);
    EXPECT_EQ(meter.launches(), 0);
}

TEST_P(Events, CanBeWaitedForUnmarkedAndFromAnotherBackend) {
    const af::event event;
    EXPECT_EQ(af_enqueue_wait_event(event.get()), AF_SUCCESS);
    EXPECT_EQ(af_block_event(event.get()), AF_SUCCESS);
    EXPECT_EQ(af_mark_event(event.get()), AF_SUCCESS);
    const BackendScope elsewhere(oracle);
    EXPECT_EQ(af_enqueue_wait_event(event.get()), AF_SUCCESS);
    EXPECT_EQ(af_mark_event(event.get()), AF_SUCCESS);
}

TEST_P(Events, MoveTheirHandle) {
    af::event first;
    const void* handle = first.get();
    af::event second = std::move(first);
    af::event third;
    third = std::move(second);
    EXPECT_EQ(third.get(), handle);
    // NOLINTNEXTLINE(bugprone-use-after-move)
    EXPECT_TRUE(throws(AF_ERR_ARG, {"mark", "eventHandle is null"}, [&] { first.mark(); }));
    EXPECT_TRUE(failed(AF_ERR_ARG, {"af_create_event", "eventHandle"}, af_create_event(nullptr)));
}

}  // namespace
}  // namespace kiln::test
