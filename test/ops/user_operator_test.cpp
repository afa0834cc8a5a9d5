#include <cfenv>

#include "core/meter.hpp"
#include "support/support.hpp"

namespace kiln::test {
namespace {

using af::array;

/// Composes maps x -> a x + b, which wrap. It is exact, and does not commute.
Tuple compose(const Tuple& first, const Tuple& second) {
    return {first[0] * second[0], second[0] * first[1] + second[1]};
}

using Maps = std::array<Host, 2>;

/// The factors are odd, so that nothing early is ever forgotten.
Maps randomMaps(const af::dim4& dims) {
    const Host halves = Host::randomWhole(u32, dims, 1, 0, 1000);
    return {model::map(u32, halves, [](Number x) { return x + x + 1.0L; }),
            Host::randomWhole(u32, dims, 2, 0, 1000)};
}

Tuple upload(const Maps& maps) { return {maps[0].upload(), maps[1].upload()}; }

/// Starts afresh where `restarts` says so of a position along the axis.
Maps composed(
    Maps maps, int axis, const std::function<bool(dim_t)>& restarts = [](dim_t at) { return at == 0; }) {
    const auto valueOf = [&](int member, dim_t index) {
        return static_cast<std::uint32_t>(maps[member][index].real());
    };
    for (dim_t index = 0; index < maps[0].elements(); ++index) {
        Coordinates at = maps[0].coordinatesOf(index);
        if (restarts(at[axis]--)) continue;
        const dim_t previous = maps[0].indexOf(at);
        maps[1].set(index, valueOf(0, index) * valueOf(1, previous) + valueOf(1, index));
        maps[0].set(index, valueOf(0, index) * valueOf(0, previous));
    }
    return maps;
}

Host slicesOf(const Host& in, int axis, const std::vector<dim_t>& positions) {
    af::dim4 dims = in.dims();
    dims[axis] = std::ssize(positions);
    Host out(in.type(), dims);
    for (dim_t index = 0; index < out.elements(); ++index) {
        Coordinates at = out.coordinatesOf(index);
        at[axis] = positions[at[axis]];
        out.copy(index, in, in.indexOf(at));
    }
    return out;
}

const af::dim4 shapes[] = {{1},       {2},         {33},      {257},      {4097},    {150'001},     {3, 5001},
                           {5001, 3}, {9, 30'011}, {64, 200}, {4100, 17}, {131, 67}, {7, 6, 50, 11}};

KILN_SUITE(UserOperator, everyTarget());

TEST_P(UserOperator, ScansAndReducesInOrderAlongEveryAxis) {
    for (const af::dim4& dims : shapes) {
        const Maps maps = randomMaps(dims);
        for (int axis = 0; axis < dims.ndims(); ++axis) {
            SCOPED_TRACE(describe(u32, dims) + " along " + std::to_string(axis));
            const Maps expected = composed(maps, axis);
            const Tuple running = scan(upload(maps), compose, axis);
            const Tuple totals = reduce(upload(maps), compose, axis);
            for (const int member : {0, 1}) {
                EXPECT_TRUE(matches(running[member], expected[member]));
                EXPECT_TRUE(matches(totals[member], slicesOf(expected[member], axis, {dims[axis] - 1})));
            }
        }
    }
}

TEST_P(UserOperator, ReducesEachRunOfKeys) {
    for (const af::dim4& dims : shapes) {
        const Maps maps = randomMaps(dims);
        for (int axis = 0; axis < std::min<dim_t>(dims.ndims(), 3); ++axis) {
            // Runs of 1 at first, and then ever longer ones. Keys come back.
            const Host keys = Host::generate(
                s64, dims[axis], [](dim_t i) { return static_cast<int>(3 * std::log(i + 1.0)) % 4; });
            std::vector<dim_t> ends;
            for (dim_t i = 0; i < dims[axis]; ++i) {
                if (i + 1 == dims[axis] || keys[i] != keys[i + 1]) ends.push_back(i);
            }
            const Maps running =
                composed(maps, axis, [&](dim_t i) { return i == 0 || keys[i] != keys[i - 1]; });
            array runKeys;
            Tuple results;
            reduceByKey(runKeys, results, keys.upload(), upload(maps), compose, axis);
            SCOPED_TRACE(describe(u32, dims) + " along " + std::to_string(axis));
            EXPECT_TRUE(matches(runKeys, slicesOf(keys, 0, ends)));
            for (const int member : {0, 1})
                EXPECT_TRUE(matches(results[member], slicesOf(running[member], axis, ends)));
        }
    }
}

TEST_P(UserOperator, ReadsAnyView) {
    const Maps maps = randomMaps({300, 41});
    for (const View view : allViews) {
        const Operand factors = makeOperand(maps[0], view);
        const Operand terms = makeOperand(maps[1], View::offset);
        for (const int axis : {0, 1}) {
            EXPECT_TRUE(matches(scan({factors.array, terms.array}, compose, axis)[1],
                                composed({factors.host, terms.host}, axis)[1]))
                << nameOf(view) << axis;
        }
    }
}

KILN_SUITE(UserOperatorRules, everyBackend());

/// On stretches [first, last]. The third member stays 0 as long as all that are joined are neighbours;
/// otherwise it is NaN, and a CPU notes an invalid operation even if the result is dropped.
Tuple join(const Tuple& a, const Tuple& b) {
    return {a[0], b[1], a[2] + b[2] + af::sqrt(0 - af::abs(b[0] - a[1] - 1))};
}

TEST_P(UserOperatorRules, NeverMeetsPaddingAtAnyLength) {
    constexpr dim_t pastThreeTiles = 3 * 4096 + 40;
    const array all = af::range(af::dim4(pastThreeTiles)) + 1;
    all.eval();
    array wrong = af::constant(0, 1, u32);
    std::feclearexcept(FE_INVALID);
    for (dim_t length = 1; length <= pastThreeTiles; ++length) {
        const array positions = all(af::seq(static_cast<double>(length)));
        const Tuple in{positions, positions, af::constant(0, 1)};
        const Tuple running = scan(in, join);
        const Tuple total = reduce(in, join);
        wrong += af::count(running[0] != 1 || running[1] != positions || running[2] != 0) +
                 (total[0] != 1 || total[1] != length || total[2] != 0);
        wrong.eval();
    }
    if (!onGpu()) {
        EXPECT_FALSE(std::fetestexcept(FE_INVALID));
    }
    EXPECT_EQ(wrong.scalar<unsigned>(), 0U);

    const array gapped = 2 * all(af::seq(2));
    EXPECT_TRUE(std::isnan(reduce({gapped, gapped, 0 * gapped}, join)[2].scalar<float>()));
    EXPECT_TRUE(onGpu() || std::fetestexcept(FE_INVALID));
}

TEST_P(UserOperatorRules, IsTracedOnceAndRunsFused) {
    const array x = Host::randomWhole(s32, 100'000, 1).upload();
    int calls = 0;
    const Meter meter;
    const array running = scan(x * x + 1, [&](const array& a, const array& b) { return ++calls, a + b; });
    EXPECT_EQ(calls, 1);
    EXPECT_EQ(meter.launches(), 1U);
    EXPECT_EQ(meter.bytesStored(), x.bytes());
    EXPECT_TRUE(matches(running, af::accum(x * x + 1)));
}

TEST_P(UserOperatorRules, TakesConstantsAtLaunch) {
    const Host in = Host::randomWhole(s32, 9000, 1, 0, 50);
    const auto check = [&](int modulus, const Operator& op) {
        const Host sums = model::accumulate(in, 0);
        EXPECT_TRUE(matches(scan(in.upload(), op), model::map(s32, sums, [&](Number sum) {
                                return std::fmod(sum.real(), modulus);
                            })));
    };
    check(101, [](const array& a, const array& b) { return (a + b) % 101; });
    const Meter meter;
    check(103, [](const array& a, const array& b) { return (a + b) % 103; });
    EXPECT_EQ(meter.compilations(), 0U);
    const array moduli = Host::column(s32, {5, 53}).upload();
    check(107, [&](const array& a, const array& b) { return (a + b) % (2 * moduli(1) + 1); });
}

TEST_P(UserOperatorRules, WorksInEveryType) {
    const auto lastNonzero = [](const array& a, const array& b) { return af::select(b != 0, b, a); };
    for (const af::dtype type : {b8, u8, f8e4m3, bf16, s64, c64}) {
        const Host in = Host::randomWhole(type, 20'001, 1, -1, 1);
        Host expected = in;
        for (dim_t i = 1; i < in.elements(); ++i) {
            if (in[i] == Number(0)) expected.copy(i, expected, i - 1);
        }
        EXPECT_TRUE(matches(scan(in.upload(), lastNonzero), expected)) << nameOf(type);
    }
}

TEST_P(UserOperatorRules, TakesAStdTupleOfMixedTypes) {
    const Host in = Host::randomWhole(s16, 30'000, 1, 0, 20'000);
    const array x = in.upload();
    const auto argmax = [](const auto& earlier, const auto& later) {
        const auto& [a, i] = earlier;
        const auto& [b, j] = later;
        return std::tuple(af::max(a, b), af::select(b > a, j, i));
    };
    const array positions = af::range(x.dims(), 0, u64);
    const auto [largest, where] = reduce(std::tie(x, positions), argmax);
    EXPECT_TRUE(matches(where.as(u32), model::positions(model::Reduction::max, in, 0)));
    EXPECT_TRUE(matches(x(std::get<1>(scan(std::tuple(x, positions), argmax))),
                        af::scan(x, 0, AF_BINARY_MAX).as(s16)));
    array keys;
    array values;
    array places;
    reduceByKey(keys, std::tie(values, places), af::constant(4, x.dims(), u8), std::tuple(x, positions),
                argmax);
    EXPECT_TRUE(matches(values, largest));
    EXPECT_TRUE(matches(places, where));
}

TEST_P(UserOperatorRules, MultipliesMatricesOfTheLargestSize) {
    // Permutations, whose products stay small. Each member is a long expression, so that they do not fit in
    // one kernel.
    const auto multiply = [](const Tuple& a, const Tuple& b) {
        Tuple product;
        for (int i = 0; i < 16; ++i)
            product.push_back(a[i % 4] * b[i / 4 * 4] + a[i % 4 + 4] * b[i / 4 * 4 + 1] +
                              a[i % 4 + 8] * b[i / 4 * 4 + 2] + a[i % 4 + 12] * b[i / 4 * 4 + 3]);
        return product;
    };
    const Host choices = Host::randomWhole(s32, {70, 70}, 1, 0, 1);
    for (const int axis : {0, 1}) {
        EXPECT_TRUE(allAgreeWithOracle([&] {
            const array rotates = choices.upload() == 1;
            Tuple members;
            for (int i = 0; i < 16; ++i) {
                array member = af::select(rotates, af::constant((i / 4 + 1) % 4 == i % 4, 70, 70, f64),
                                          (i / 4 < 2 ? 1 - i / 4 : i / 4) == i % 4 ? 1.0 : 0.0);
                for (int step = 0; step < 20; ++step) member = member * 1.0;
                members.push_back(member);
            }
            return scan(members, multiply, axis);
        }));
    }
}

TEST_P(UserOperatorRules, GivesTheSameBitsOnEveryRun) {
    const array x = Host::random(f32, 1'000'003, 1).upload();
    const array first = scan(x, std::plus<array>());
    for (int run = 0; run < 3; ++run) EXPECT_TRUE(af::allTrue<bool>(scan(x, std::plus<array>()) == first));
    EXPECT_LT(af::max<double>(af::abs(first - af::accum(x.as(f64)))), 0.02);
}

TEST_P(UserOperatorRules, HasNoResultOnlyForAnEmptyLine) {
    const std::plus<array> add;
    EXPECT_EQ(scan(array(0, 3, s16), add, 0).dims(), af::dim4(0, 3));
    EXPECT_EQ(reduce(array(0, 3), add, 1).dims(), af::dim4(0, 1));
    EXPECT_TRUE(throws(AF_ERR_SIZE, {"kiln::reduce", "no identity"}, [&] { reduce(array(0, 3), add, 0); }));
    array keys;
    array values;
    reduceByKey(keys, values, array(0, s32), array(), add);
    EXPECT_TRUE(keys.isempty() && values.isempty());
}

TEST_P(UserOperatorRules, RefusesWhatItCannotTrace) {
    const array x = af::range(af::dim4(10), 0, s32);
    const auto refuses = [&](af_err code, const std::vector<std::string>& words, const Operator& op) {
        return throws(code, words, [&] { scan(x, op); });
    };
    using In = const array&;
    EXPECT_TRUE(
        refuses(AF_ERR_NOT_SUPPORTED, {"no values"}, [](In a, In b) { return a.scalar<int>() > 0 ? a : b; }));
    EXPECT_TRUE(
        refuses(AF_ERR_TYPE, {"kiln::scan", "returns f32", "s32"}, [](In a, In b) { return (a + b) * 0.5; }));
    EXPECT_TRUE(refuses(AF_ERR_SIZE, {"single elements", "10x1"}, [&](In a, In) { return a + x; }));
    EXPECT_TRUE(refuses(AF_ERR_SIZE, {"returns 10x1"}, [&](In, In) { return array(x); }));
    EXPECT_TRUE(refuses(AF_ERR_ARG, {"op is null"}, {}));
    EXPECT_TRUE(refuses(AF_ERR_SIZE, {"more than 512 steps"}, [](array a, In b) {
        for (int i = 0; i < 100'000; ++i) a = a * a + b;
        return a;
    }));
    array kept;
    scan(x, [&](In a, In b) { return (kept = a) + b; });
    EXPECT_TRUE(refuses(AF_ERR_ARG, {"earlier call"}, [&](In a, In) { return a + kept; }));
    EXPECT_THROW(scan(x, [](In, In) -> array { throw std::out_of_range("the user's own"); }),
                 std::out_of_range);

    EXPECT_TRUE(throws(AF_ERR_SIZE, {"array 1 of in is 3x1"}, [&] { scan({x, x(af::seq(3))}, compose); }));
    EXPECT_TRUE(throws(AF_ERR_ARG, {"17 arrays"}, [&] { scan(Tuple(17, x), compose); }));
    EXPECT_TRUE(throws(AF_ERR_SIZE, {"144 bytes"}, [&] { scan(Tuple(9, x.as(c64)), compose); }));
    EXPECT_TRUE(
        throws(AF_ERR_ARG, {"returns 2 arrays for a tuple of 3"}, [&] { scan(Tuple(3, x), compose); }));
    EXPECT_TRUE(throws(AF_ERR_ARG, {"dim is 4"}, [&] { scan({x, x}, compose, 4); }));
    EXPECT_TRUE(throws(AF_ERR_TYPE, {"keys is f32"},
                       [&] { reduceByKey(kept, kept, x.as(f32), x, std::plus<array>()); }));
    EXPECT_TRUE(matches(scan(x, std::plus<array>()), af::accum(x)));
}

TEST_P(UserOperatorRules, IsCalledFromC) {
    const kiln_operator add = [](af_array* results, const af_array* left, const af_array* right,
                                 void* context) {
        return context != nullptr ? af_sum(results, left[0], 9) : af_add(results, left[0], right[0], false);
    };
    array x = Host::column(s32, {1, 1, 2}).upload();
    const af_array in = x.get();  // NOLINT(misc-misplaced-const)
    EXPECT_TRUE(matches(resultOf(kiln_scan, &in, 1U, add, nullptr, 0), Host::column(s32, {1, 2, 4})));
    EXPECT_TRUE(matches(resultOf(kiln_reduce, &in, 1U, add, nullptr, 0), Host::column(s32, {4})));
    af_array sums = nullptr;
    EXPECT_TRUE(failed(AF_ERR_ARG, {"kiln_scan: op failed: af_sum"}, kiln_scan(&sums, &in, 1, add, &x, 0)));
    EXPECT_TRUE(matches(resultOf(kiln_reduce_by_key, &sums, in, &in, 1U, add, nullptr, 0),
                        Host::column(s32, {1, 2})));
    EXPECT_TRUE(matches(array(sums), Host::column(s32, {2, 2})));
}

}  // namespace
}  // namespace kiln::test
