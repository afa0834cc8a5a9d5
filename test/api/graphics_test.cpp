// What is declared only so that ArrayFire's programs link.
#include "support/support.hpp"

namespace kiln::test {
namespace {

TEST(Graphics, NoWindowOpens) {
    EXPECT_TRUE(throws(AF_ERR_NO_GFX, {"Window: ", "saveImage"}, [] { const af::Window window; }));
    EXPECT_TRUE(throws(AF_ERR_NO_GFX, {"Window: "}, [] { const af::Window window("title"); }));
    EXPECT_TRUE(throws(AF_ERR_NO_GFX, {"Window: "}, [] { const af::Window window(4, 3); }));
}

TEST(Graphics, AWrappedHandleDrawsNothing) {
    int target = 0;
    af::Window window(&target);
    window.setColorMap(AF_COLORMAP_HEAT);
    EXPECT_EQ(window.get(), &target);
    EXPECT_TRUE(throws(AF_ERR_NO_GFX, {"image: "}, [&] { window(0, 1).image(af::array()); }));
    EXPECT_TRUE(throws(AF_ERR_NO_GFX, {"close: "}, [&] { window.close(); }));
}

TEST(Graphics, FailsInCAndLeavesItsOutputs) {
    bool isClosed = true;
    af_window window = &isClosed;
    EXPECT_TRUE(failed(AF_ERR_NO_GFX, {"af_create_window: "}, af_create_window(&window, 4, 3, "")));
    EXPECT_TRUE(failed(AF_ERR_NO_GFX, {"af_is_window_closed: "}, af_is_window_closed(&isClosed, window)));
    EXPECT_TRUE(failed(AF_ERR_NO_GFX, {"af_destroy_window: "}, af_destroy_window(window)));
    EXPECT_EQ(window, &isClosed);
    EXPECT_TRUE(isClosed);
}

TEST(ExampleFunction, GivesAnEmptyArrayOfItsOperandsType) {
    const af::array out = af::exampleFunction(af::constant(1, 3, s32), AF_ID);
    EXPECT_TRUE(out.isempty());
    EXPECT_EQ(out.type(), s32);
}

}  // namespace
}  // namespace kiln::test
