#include <algorithm>
#include <bit>
#include <cmath>

#include "support/support.hpp"

namespace kiln::test {
namespace {

using af::array;
using af::dim4;

/// Of whole numbers, and of descriptors that are columns.
long double distanceOf(const Host& query, dim_t q, const Host& train, dim_t t, af::matchType type) {
    const std::uint64_t mask = ~std::uint64_t{0} >> (64 - 8 * sizeOf(query.type()));
    long double sum = 0;
    for (dim_t k = 0; k < query.dims()[0]; ++k) {
        const auto a = static_cast<std::int64_t>(query(k, q).real());
        const auto b = static_cast<std::int64_t>(train(k, t).real());
        sum += type == AF_SHD   ? std::popcount((a ^ b) & mask)
               : type == AF_SAD ? std::abs(a - b)
                                : (a - b) * (a - b);
    }
    return sum;
}

void expectNearest(const Operand& query, const Operand& train, unsigned count, af::matchType type,
                   af::dtype result) {
    const dim4 dims(count, query.host.dims()[1]);
    Host positions(u32, dims), distances(result, dims);
    for (dim_t q = 0; q < dims[1]; ++q) {
        std::vector<std::pair<long double, dim_t>> ranked;
        ranked.reserve(train.host.dims()[1]);
        for (dim_t t = 0; t < train.host.dims()[1]; ++t)
            ranked.emplace_back(distanceOf(query.host, q, train.host, t, type), t);
        std::ranges::sort(ranked);
        for (dim_t k = 0; k < count; ++k) {
            distances.set(k + q * count, ranked[k].first);
            positions.set(k + q * count, static_cast<long double>(ranked[k].second));
        }
    }
    for (const int axis : {0, 1}) {
        SCOPED_TRACE(testing::Message()
                     << "dist_type " << type << ", n_dist " << count << ", dist_dim " << axis);
        const auto laid = [&](const array& in) { return axis == 0 ? in : in.T(); };
        array idx, dist;
        af::nearestNeighbour(idx, dist, laid(query.array), laid(train.array), axis, count, type);
        EXPECT_TRUE(matches(idx, positions));
        EXPECT_TRUE(matches(dist, distances));
    }
}

Operand descriptors(af::dtype type, dim_t length, dim_t count, View view = View::dense, int bound = 100) {
    const int low = lowestOf(type) < 0 ? -bound : 0;
    return makeOperand(Host::randomWhole(type, dim4(length, count), count, low, type == b8 ? 1 : bound),
                       view);
}

KILN_SUITE(NearestNeighbour, everyBackend());

TEST_P(NearestNeighbour, SumsDifferencesInTheTypeOfASum) {
    for (const auto& [type, result] : {std::pair{b8, u32},
                                       {s8, s32},
                                       {u8, u32},
                                       {s16, s32},
                                       {u32, u32},
                                       {s64, s64},
                                       {u64, u64},
                                       {f16, f32},
                                       {f32, f32},
                                       {f64, f64}}) {
        SCOPED_TRACE(nameOf(type));
        for (const af::matchType distance : {AF_SAD, AF_SSD})
            expectNearest(descriptors(type, 7, 5), descriptors(type, 7, 33), 1, distance, result);
    }
}

TEST_P(NearestNeighbour, CountsDifferingBits) {
    for (const af::dtype type : {u8, s8, u16, u32, s64}) {
        SCOPED_TRACE(nameOf(type));
        expectNearest(descriptors(type, 7, 5), descriptors(type, 7, 33), 1, AF_SHD, u32);
    }
    array idx, dist;
    af::hammingMatcher(idx, dist, Host::column(u64, {0x1p63L + 1}).upload(),
                       Host(u64, dim4(1, 3), {0, 0x1p63L, 0x1p64L - 1}).upload(), 0, 3);
    EXPECT_TRUE(matches(idx, Host::column(u32, {1, 0, 2})));
    EXPECT_TRUE(matches(dist, Host::column(u32, {1, 2, 62})));
}

TEST_P(NearestNeighbour, RanksAnyNumberAndPutsTheFirstOfEqualsFirst) {
    const Operand query = descriptors(f32, 3, 20, View::dense, 2),
                  train = descriptors(f32, 3, 1100, View::dense, 2);
    for (const unsigned count : {1, 2, 300, 1100}) expectNearest(query, train, count, AF_SSD, f32);
}

TEST_P(NearestNeighbour, TakesViewsAndSingleElements) {
    for (const View view : allViews) {
        SCOPED_TRACE(nameOf(view));
        expectNearest(descriptors(f32, 7, 5, view), descriptors(f32, 7, 33, view), 1, AF_SSD, f32);
    }
    expectNearest(descriptors(f32, 1, 1), descriptors(f32, 1, 1), 1, AF_SSD, f32);
}

TEST_P(NearestNeighbour, TakesNanAsInfinitelyFar) {
    const array query = Host(f32, dim4(1, 2), {1, NAN}).upload();
    const array train = Host(f32, dim4(1, 3), {NAN, 5, 2}).upload();
    array idx, dist;
    af::nearestNeighbour(idx, dist, query, train);
    EXPECT_TRUE(matches(idx, Host(u32, dim4(1, 2), {2, 0})));
    EXPECT_TRUE(matches(dist, Host(f32, dim4(1, 2), {1, INFINITY})));
    af::nearestNeighbour(idx, dist, query, train, 0, 3);
    EXPECT_TRUE(matches(idx, Host(u32, dim4(3, 2), {2, 1, 0, 0, 1, 2})));
}

TEST_P(NearestNeighbour, SearchesLargeSetsInBatchesWithoutStoringDifferences) {
    constexpr dim_t count = 4201;
    const Host values = Host::random(f32, dim4(4, count), 1);
    const array train = values.upload();
    const auto before = kiln::counters().bytesStored;
    array idx, dist;
    af::nearestNeighbour(idx, dist, af::flip(train, 1), train);
    EXPECT_TRUE(
        matches(idx, Host::generate(u32, dim4(1, count), [](dim_t i) { return Number(count - 1 - i); })));
    EXPECT_TRUE(matches(dist, Host(f32, dim4(1, count))));
    EXPECT_LT(kiln::counters().bytesStored - before, count * count);
}

TEST_P(NearestNeighbour, GivesNothingForNoQueries) {
    array idx, dist;
    af::hammingMatcher(idx, dist, array(), af::constant(0, 8, 5, u32), 0, 2);
    EXPECT_TRUE(matches(idx, Host(u32, dim4(2, 0, 1))));
    EXPECT_TRUE(matches(dist, Host(u32, dim4(2, 0, 1))));
}

TEST_P(NearestNeighbour, RefusesBadArguments) {
    const array set = af::constant(0, 4, 6);
    const auto refuses = [](af_err code, const std::string& word, const array& query, const array& train,
                            dim_t axis = 0, unsigned count = 1, af::matchType type = AF_SSD) {
        array idx, dist;
        return throws(code, {"nearestNeighbour", word},
                      [&] { af::nearestNeighbour(idx, dist, query, train, axis, count, type); });
    };
    EXPECT_TRUE(refuses(AF_ERR_SIZE, "dist_dim", set, set, 2));
    EXPECT_TRUE(refuses(AF_ERR_SIZE, "dist_dim", set, set, -1));
    EXPECT_TRUE(refuses(AF_ERR_SIZE, "6x4", set.T(), set));
    EXPECT_TRUE(refuses(AF_ERR_SIZE, "4x6x2", set, af::tile(set, 1, 1, 2)));
    EXPECT_TRUE(refuses(AF_ERR_SIZE, "train", set, array()));
    EXPECT_TRUE(refuses(AF_ERR_SIZE, "n_dist", set, set, 0, 0));
    EXPECT_TRUE(refuses(AF_ERR_SIZE, "n_dist", set, set, 0, 7));
    EXPECT_TRUE(refuses(AF_ERR_ARG, "dist_type", set, set, 0, 1, AF_NCC));
    EXPECT_TRUE(refuses(AF_ERR_DIFF_TYPE, "s32", set.as(s32), set));
    EXPECT_TRUE(refuses(AF_ERR_DIFF_TYPE, "integers", set, set, 0, 1, AF_SHD));
    EXPECT_TRUE(refuses(AF_ERR_TYPE, "c32", set.as(c32), set.as(c32)));
    af_array out = nullptr;
    EXPECT_TRUE(failed(AF_ERR_ARG, {"dist"}, af_hamming_matcher(&out, nullptr, set.get(), set.get(), 0, 1)));
}

}  // namespace
}  // namespace kiln::test
