#include <cmath>

#include "support/support.hpp"

namespace kiln::test {
namespace {

using af::dim4;

double weightAt(dim_t distance, int radius) {
    const auto bell = [&](dim_t x) {
        return std::exp(-8 * std::pow(static_cast<double>(x) / (2 * radius + 1), 2));
    };
    double total = 0;
    for (int x = -radius; x <= radius; ++x) total += bell(x);
    return std::abs(distance) > radius ? 0 : bell(distance) / total;
}

KILN_SUITE(Dog, everyBackend());

TEST_P(Dog, SpreadsAPointInEachPlane) {
    // The larger radius reaches past the image.
    const dim4 dims(9, 6, 2, 2);
    for (const af::dtype type : {u8, f32, f64}) {
        Host in(type, dims);
        for (dim_t plane = 0; plane < 4; ++plane)
            in.set(in.indexOf({2 * plane, plane, plane % 2, plane / 2}), 100);
        for (const int radius : {0, 2, 12}) {
            const Host expected = Host::generate(type == f64 ? f64 : f32, dims, [&](dim_t i) {
                const Coordinates at = in.coordinatesOf(i);
                const dim_t plane = at[2] + 2 * at[3], down = at[0] - 2 * plane, across = at[1] - plane;
                return 100 * (weightAt(down, 1) * weightAt(across, 1) -
                              weightAt(down, radius) * weightAt(across, radius));
            });
            EXPECT_TRUE(matches(af::dog(makeOperand(in, View::reversed).array, 1, radius), expected,
                                {.absolute = type == f64 ? 1e-12 : 1e-4}));
        }
    }
}

TEST_P(Dog, KeepsAnEmptyArrayAndRefusesBadArguments) {
    EXPECT_TRUE(af::dog(af::array(), 1, 2).isempty());
    const af::array in = af::constant(0, 4, 4);
    EXPECT_TRUE(throws(AF_ERR_ARG, {"dog", "radius1"}, [&] { af::dog(in, -1, 2); }));
    EXPECT_TRUE(throws(AF_ERR_ARG, {"radius2"}, [&] { af::dog(in, 1, 1 << 30); }));
    EXPECT_TRUE(throws(AF_ERR_ARG, {"in is 16x1"}, [&] { af::dog(af::flat(in), 1, 2); }));
    EXPECT_TRUE(throws(AF_ERR_TYPE, {"c32"}, [&] { af::dog(in.as(c32), 1, 2); }));
}

}  // namespace
}  // namespace kiln::test
