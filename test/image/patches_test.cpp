#include "support/support.hpp"

namespace kiln::test {
namespace {

using af::array;
using af::dim4;

struct Grid {
    dim_t wx, wy, sx, sy, px, py;

    array unwrap(const array& in, bool isColumn = true) const {
        return af::unwrap(in, wx, wy, sx, sy, px, py, isColumn);
    }
    array wrap(const array& in, const dim4& image, bool isColumn = true) const {
        return af::wrap(in, image[0], image[1], wx, wy, sx, sy, px, py, isColumn);
    }

    dim_t countDown(const dim4& image) const { return (image[0] + 2 * px - wx) / sx + 1; }
    dim4 patchesOf(const dim4& image) const {
        return {wx * wy, countDown(image) * ((image[1] + 2 * py - wy) / sy + 1), image[2], image[3]};
    }

    /// Calls `visit(element of the patches, pixel)` for each element that is not padding.
    void forEachCopy(const Host& patches, const Host& image,
                     const std::function<void(dim_t, dim_t)>& visit) const {
        const dim4& dims = image.dims();
        for (dim_t k = 0; k < patches.elements(); ++k) {
            const auto [within, patch, z, w] = patches.coordinatesOf(k);
            const dim_t x = patch % countDown(dims) * sx - px + within % wx;
            const dim_t y = patch / countDown(dims) * sy - py + within / wx;
            if (x >= 0 && x < dims[0] && y >= 0 && y < dims[1]) visit(k, image.indexOf({x, y, z, w}));
        }
    }
};

Host unwrapped(const Host& image, const Grid& grid) {
    Host patches(image.type(), grid.patchesOf(image.dims()));
    grid.forEachCopy(patches, image, [&](dim_t k, dim_t pixel) { patches.copy(k, image, pixel); });
    return patches;
}

Host wrapped(const Host& patches, const dim4& dims, const Grid& grid) {
    Host image(patches.type(), dims);
    grid.forEachCopy(patches, image,
                     [&](dim_t k, dim_t pixel) { image.set(pixel, image[pixel] + patches[k]); });
    return image;
}

void expectBothWays(const Grid& grid, const dim4& dims, af::dtype type = f32, View view = View::dense) {
    SCOPED_TRACE(testing::Message() << describe(type, dims) << ", window " << grid.wx << 'x' << grid.wy);
    const Operand image = makeOperand(Host::randomWhole(type, dims, 1, 0, 100), view);
    EXPECT_TRUE(matches(grid.unwrap(image.array), unwrapped(image.host, grid)));
    const Operand patches = makeOperand(Host::randomWhole(type, grid.patchesOf(dims), 2, 0, 100), view);
    EXPECT_TRUE(matches(grid.wrap(patches.array, dims), wrapped(patches.host, dims, grid)));
}

constexpr Grid sliding{3, 2, 1, 1, 1, 1};

KILN_SUITE(ImagePatches, everyBackend());

TEST_P(ImagePatches, MatchTheDefinition) {
    for (const Grid& grid :
         {sliding, {3, 4, 3, 4, 0, 0}, {5, 3, 2, 2, 4, 0}, {2, 1, 4, 3, 1, 0}, {9, 8, 1, 1LL << 50, 0, 0}}) {
        expectBothWays(grid, {10, 8, 2, 2});
    }
    expectBothWays({1, 1, 1, 1, 0, 0}, {1, 1});
    expectBothWays(sliding, {90, 70});
}

TEST_P(ImagePatches, ReadViewsAndKeepTheType) {
    for (const View view : allViews) expectBothWays(sliding, {5, 4, 2}, f32, view);
    for (const af::dtype type : {u8, s64, f16, c64}) expectBothWays(sliding, {5, 4}, type);
    EXPECT_TRUE(matches(sliding.wrap(af::constant(1, sliding.patchesOf({5, 4}), b8), {5, 4}),
                        af::constant(1, 5, 4, b8)));
}

TEST_P(ImagePatches, MayBeRows) {
    const Grid grid{4, 3, 2, 1, 1, 2};
    const Host image = Host::randomWhole(f32, {7, 5, 2}, 1), columns = unwrapped(image, grid);
    const Host rows = model::transpose(columns);
    EXPECT_TRUE(matches(grid.unwrap(image.upload(), false), rows));
    EXPECT_TRUE(matches(grid.wrap(rows.upload(), image.dims(), false), wrapped(columns, image.dims(), grid)));
}

TEST_P(ImagePatches, WrapInsideAMarginOfNegativePadding) {
    const Grid grid{2, 2, 2, 1, -3, -1};
    const Host patches = Host::randomWhole(f32, grid.patchesOf({10, 5}), 1);
    EXPECT_TRUE(matches(grid.wrap(patches.upload(), {10, 5}), wrapped(patches, {10, 5}, grid)));
}

TEST_P(ImagePatches, WrapOverAGivenArray) {
    const Host patches = Host::randomWhole(f32, sliding.patchesOf({5, 4}), 1);
    const array in = patches.upload(), target = Host::random(f32, {5, 4}, 2).upload();
    af_array out = target.get();
    check(af_wrap_v2(&out, in.get(), 5, 4, 3, 2, 1, 1, 1, 1, true));
    EXPECT_TRUE(matches(target, wrapped(patches, {5, 4}, sliding)));
}

TEST_P(ImagePatches, RefuseBadArguments) {
    const array in = af::constant(1, 4, 4);
    EXPECT_TRUE(throws(AF_ERR_ARG, {"unwrap", "wx is 0"}, [&] { af::unwrap(in, 0, 2, 1, 1); }));
    EXPECT_TRUE(throws(AF_ERR_ARG, {"unwrap", "wy is 7", "6"}, [&] { af::unwrap(in, 2, 7, 1, 1, 0, 1); }));
    EXPECT_TRUE(throws(AF_ERR_ARG, {"unwrap", "sy is -1"}, [&] { af::unwrap(in, 2, 2, 1, -1); }));
    EXPECT_TRUE(throws(AF_ERR_ARG, {"unwrap", "px is 2"}, [&] { af::unwrap(in, 2, 2, 1, 1, 2, 0); }));
    EXPECT_TRUE(throws(AF_ERR_ARG, {"unwrap", "empty"}, [&] { af::unwrap(array(), 1, 1, 1, 1); }));
    constexpr dim_t huge = 1LL << 40;
    EXPECT_TRUE(throws(AF_ERR_SIZE, {"unwrap", "patches"},
                       [&] { af::unwrap(in, huge, huge, 1, 1, huge - 1, huge - 1); }));
    EXPECT_TRUE(throws(AF_ERR_ARG, {"wrap", "sx is 0"}, [&] { af::wrap(in, 4, 4, 2, 2, 0, 2); }));
    EXPECT_TRUE(throws(AF_ERR_SIZE, {"wrap", "ox is 0"}, [&] { af::wrap(in, 0, 4, 2, 2, 2, 2); }));
    EXPECT_TRUE(throws(AF_ERR_SIZE, {"wrap", "4x9"}, [&] { af::wrap(in, 4, 4, 2, 2, 1, 1); }));
}

}  // namespace
}  // namespace kiln::test
