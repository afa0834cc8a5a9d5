// Integer arithmetic, type rules, casts, select and broadcasting.
#include <algorithm>
#include <cmath>

#include "support/support.hpp"

namespace kiln::test {
namespace {

/// Holds every integer element, and every sum and quotient of two.
using Wide = __int128;

Wide widen(Number integer) { return static_cast<Wide>(integer.real()); }
/// The low 64 bits, of which `Host::set` keeps as many as the type has.
Number wrap(Wide value) { return static_cast<long double>(static_cast<std::uint64_t>(value)); }
Wide wrappingProduct(Wide a, Wide b) {
    return Wide{static_cast<std::uint64_t>(a) * static_cast<std::uint64_t>(b)};
}

struct IntegerFunction {
    const char* name;
    af_err (*actual)(af_array*, af_array, af_array, bool);
    Wide (*expected)(Wide, Wide);
    bool isPredicate = false;
};

template <class Operation>
Wide inWide(Wide a, Wide b) {
    return Operation()(a, b);
}

const std::vector<IntegerFunction> integerFunctions{
    {"add", af_add, inWide<std::plus<>>},
    {"sub", af_sub, inWide<std::minus<>>},
    {"mul", af_mul, wrappingProduct},
    {"div", af_div, [](Wide a, Wide b) { return b == 0 ? 0 : a / b; }},
    {"mod", af_mod, [](Wide a, Wide b) { return b == 0 ? 0 : a % b; }},
    {"rem", af_rem, [](Wide a, Wide b) { return b == 0 ? 0 : a % b; }},
    {"min", af_minof, [](Wide a, Wide b) { return std::min(a, b); }},
    {"max", af_maxof, [](Wide a, Wide b) { return std::max(a, b); }},
    {"bitand", af_bitand, inWide<std::bit_and<>>},
    {"bitor", af_bitor, inWide<std::bit_or<>>},
    {"bitxor", af_bitxor, inWide<std::bit_xor<>>},
    {"lt", af_lt, inWide<std::less<>>, true},
    {"le", af_le, inWide<std::less_equal<>>, true},
    {"gt", af_gt, inWide<std::greater<>>, true},
    {"ge", af_ge, inWide<std::greater_equal<>>, true},
    {"eq", af_eq, inWide<std::equal_to<>>, true},
    {"neq", af_neq, inWide<std::not_equal_to<>>, true},
    {"and", af_and, inWide<std::logical_and<>>, true},
    {"or", af_or, inWide<std::logical_or<>>, true},
};

Host each(af::dtype type, const Host& x, const Host& y, Wide (*function)(Wide, Wide)) {
    return model::map(type, x, y, [&](Number a, Number b) { return wrap(function(widen(a), widen(b))); });
}

/// A column of the values at which an integer type's arithmetic changes, and some others.
Host integerEdges(af::dtype type) {
    if (type == b8) return Host::column(b8, {0, 1});
    const long double low = lowestOf(type);
    const long double high = highestOf(type);
    return Host::column(type, {low, low + 1, -100, -7, -2, -1, 0, 1, 2, 3, 7, 64, 100, std::floor(high / 3),
                               std::floor(high / 2) + 1, high - 1, high});
}

/// Each element of `x` beside each of `y`.
std::pair<Host, Host> everyPair(const Host& x, const Host& y) {
    return {model::tile(x, {1, y.elements()}), model::tile(model::transpose(y), {x.elements()})};
}

af::dtype promoted(af::dtype a, af::dtype b) {
    const af::dtype higher = *std::max(std::ranges::find(allTypes, a), std::ranges::find(allTypes, b));
    return higher == c32 && (a == f64 || b == f64) ? c64 : higher;
}

constexpr std::array wholeTypes{b8, s8, u8, s16, u16, s32, u32, s64, u64};

KILN_SUITE(Arith, everyTarget());
KILN_SUITE(TypeRules, everyBackend());
KILN_SUITE_OVER(IntegerArith, everyTarget(), wholeTypes);
KILN_SUITE_OVER(ArithType, everyTarget(), allTypes);
KILN_SUITE_OVER(ArithSize, everyTarget(), typeOfEachSize);
KILN_SUITE_OVER(ArithView, everyTarget(), allViews);

TEST_P(IntegerArith, WrapsAndNeverTraps) {
    const af::dtype type = subject();
    const auto [x, y] = everyPair(integerEdges(type), integerEdges(type));
    const af::array a = x.upload();
    const af::array b = y.upload();
    Batch batch;
    for (const IntegerFunction& function : integerFunctions) {
        batch.add(function.name, resultOf(function.actual, a.get(), b.get(), false),
                  each(function.isPredicate ? b8 : type, x, y, function.expected));
    }
    batch.add("not", !a, each(b8, x, y, [](Wide value, Wide) -> Wide { return value == 0; }));
    batch.add("isNaN", af::isNaN(a), Host(b8, x.dims()));
    batch.add("isInf", af::isInf(a), Host(b8, x.dims()));
    if (type != b8) {
        batch.add("bitnot", ~a, each(type, x, y, [](Wide value, Wide) { return ~value; }));
        batch.add("negate", -a, each(type, x, y, [](Wide value, Wide) { return -value; }));
    }
    EXPECT_TRUE(batch.allMatch());
}

TEST_P(IntegerArith, ShiftsAndPowersAreExact) {
    const af::dtype type = subject();
    const dim_t bits = type == b8 ? 2 : 8 * static_cast<dim_t>(sizeOf(type));
    const auto [x, y] =
        everyPair(integerEdges(type), Host::generate(type, {bits}, [](dim_t i) { return i; }));
    const af::array a = x.upload();
    const af::array b = y.upload();
    const auto power = [](Wide base, Wide exponent) {
        Wide result = 1;
        for (; exponent > 0; --exponent) result = wrappingProduct(result, base);
        return result;
    };
    Batch batch;
    batch.add("<<", a << b,
              each(type, x, y, [](Wide v, Wide n) { return wrappingProduct(v, Wide{1} << n); }));
    batch.add(">>", a >> b, each(type, x, y, [](Wide v, Wide n) { return v >> n; }));
    batch.add("pow", af::pow(a, b), each(type, x, y, power));
    if (type != b8)
        batch.add("pow2", af::pow2(b), each(type, x, y, [](Wide, Wide n) { return Wide{1} << n; }));
    EXPECT_TRUE(batch.allMatch());
}

TEST_P(IntegerArith, WildShiftsAndExponentsAgreeWithTheOracle) {
    const auto pairs = everyPair(integerEdges(subject()), integerEdges(subject()));
    EXPECT_TRUE(allAgreeWithOracle([&] {
        const af::array a = pairs.first.upload();
        const af::array b = pairs.second.upload();
        return std::vector{a << b, a >> b, af::pow(a, b)};
    }));
}

TEST_P(Arith, ANegativeIntegerPowerTruncates) {
    const af::array base = Host::column(s32, {1, -1, -1, 2, -5}).upload();
    const af::array exponent = Host::column(s32, {-3, -3, -4, -1, -2}).upload();
    EXPECT_TRUE(matches(af::pow(base, exponent), Host::column(s32, {1, -1, 1, 0, 0})));
}

TEST_P(Arith, AnIntegerRootRoundsDown) {
    const af::array a =
        Host::column(s32, {0, 1, 26, 27, 28, 124, 125, 1000000, 2146688999, 2146689000}).upload();
    EXPECT_TRUE(matches(af::root(3, a), Host::column(s32, {0, 1, 2, 3, 3, 4, 5, 100, 1289, 1290})));
}

TEST_P(ArithType, CastsToEveryType) {
    const af::dtype from = subject();
    const Host in =
        isFloating(from) ? Host::random(from, {289}, 1, 0, 120) : model::tile(integerEdges(from), {17});
    const af::array a = in.upload();
    Batch batch;
    for (const af::dtype to : allTypes) {
        if (isComplex(from) && !isComplex(to) && isFloating(to)) {
            EXPECT_TRUE(throws(AF_ERR_TYPE, {"cast", nameOf(from), nameOf(to)}, [&] { a.as(to); }));
            continue;
        }
        batch.add(nameOf(to), a.as(to), model::map(to, in, [&](Number value) -> Number {
                      if (to == b8) return value != Number(0);
                      return isComplex(from) && !isComplex(to) ? std::abs(value) : value;
                  }));
    }
    EXPECT_TRUE(batch.allMatch());
}

TEST_P(Arith, CastsFromFloatingPointTruncateAndSaturate) {
    for (const af::dtype from : realTypes) {
        std::vector<Number> values{NAN};
        for (const double value :
             {0.0, 0.25, 0.75, 1.5, 126.75, 0x1p31 - 128, 0x1p31, 0x1p32, 0x1p63, 0x1p64, 1e30, HUGE_VAL}) {
            values.insert(values.end(), {value, -value});
        }
        const Host in = model::tile(Host::column(from, values), {9});
        const af::array a = in.upload();
        Batch batch;
        for (const af::dtype to : {s32, u32, s64, u64}) {
            batch.add(nameOf(to), a.as(to), model::map(to, in, [&](Number x) {
                          return std::isnan(x.real())
                                     ? 0
                                     : std::clamp(std::trunc(x.real()), lowestOf(to), highestOf(to));
                      }));
        }
        batch.add("b8", a.as(b8), model::map(b8, in, [](Number x) { return x.real() != 0; }));
        EXPECT_TRUE(batch.allMatch()) << "from " << nameOf(from);
    }
}

TEST_P(ArithType, PromotesWithEveryType) {
    const Host x = Host::randomWhole(subject(), {67}, 1, 0, 50);
    const af::array a = x.upload();
    Batch batch;
    for (const af::dtype other : allTypes) {
        const Host y = Host::randomWhole(other, {67}, 2, 0, 50);
        const af::array b = y.upload();
        batch.add(nameOf(other), a + b, model::map(promoted(subject(), other), x, y, std::plus()));
        EXPECT_EQ((b * a).type(), promoted(subject(), other)) << nameOf(other);
        EXPECT_EQ((b < a).type(), b8) << nameOf(other);
    }
    EXPECT_TRUE(batch.allMatch());
}

TEST_P(Arith, ComparesAfterPromoting) {
    const af::array minusOne = Host::column(s32, {-1}).upload();
    EXPECT_TRUE(matches(minusOne < Host::column(u32, {1}).upload(), Host::column(b8, {0})));
    EXPECT_TRUE(matches(minusOne < Host::column(u8, {1}).upload(), Host::column(b8, {1})));
    EXPECT_TRUE(matches(minusOne < -0.5, Host::column(b8, {1})));
}

TEST_P(TypeRules, AFloatingArrayKeepsItsTypeBesideAScalar) {
    for (const af::dtype type : {f16, f32, f64, c32, c64}) {
        const af::array a = af::constant(1, 2, type);
        for (const af::array& result : {a + 1, 1.5 * a, a - 1ULL, a / 2.0F, af::pow(a, 2)}) {
            EXPECT_EQ(result.type(), type) << nameOf(type);
        }
        EXPECT_EQ((a * af::cdouble(0, 1)).type(), type == f64 || type == c64 ? c64 : c32) << nameOf(type);
    }
    EXPECT_TRUE(matches(Host::column(f64, {1}).upload() + 0x1p-50, Host::column(f64, {1 + 0x1p-50})));
}

TEST_P(TypeRules, AScalarBesideAnIntegerArrayCountsAsItsOwnType) {
    const af::array a = Host::column(u8, {200, 3}).upload();
    EXPECT_TRUE(matches(a + 100, Host::column(s32, {300, 103})));
    EXPECT_TRUE(matches(a * 0.5, Host::column(f32, {100, 1.5})));
    EXPECT_TRUE(matches(a + true, Host::column(u8, {201, 4})));
    EXPECT_TRUE(matches((1LL << 62) + a, Host::column(s64, {0x1p62L + 200, 0x1p62L + 3})));
    EXPECT_TRUE(matches(af::min(a, 7.9), Host::column(u8, {7, 3})));

    af::array b = a;
    b += 100;
    EXPECT_TRUE(matches(b, Host::column(u8, {44, 103})));
}

TEST_P(TypeRules, RefusesTypesThatAnOperationLacks) {
    for (const af::dtype type : allTypes) {
        const af::array a = af::constant(1, 2, type);
        const auto refuses = [&](const char* name, af_err (*function)(af_array*, af_array, af_array, bool)) {
            af_array out = nullptr;
            return failed(AF_ERR_TYPE, {name, nameOf(type)}, function(&out, a.get(), a.get(), false));
        };
        if (isFloating(type)) {
            EXPECT_TRUE(refuses("bitand", af_bitand));
            EXPECT_TRUE(refuses("bitor", af_bitor));
            EXPECT_TRUE(refuses("bitxor", af_bitxor));
            EXPECT_TRUE(refuses("bitshiftl", af_bitshiftl));
            EXPECT_TRUE(refuses("bitshiftr", af_bitshiftr));
            EXPECT_TRUE(throws(AF_ERR_TYPE, {"operator~", nameOf(type)}, [&] { ~a; }));
        } else {
            EXPECT_TRUE(refuses("atan2", af_atan2));
            EXPECT_TRUE(refuses("hypot", af_hypot));
        }
    }
}

TEST_P(ArithType, SelectsAndClamps) {
    const af::dtype type = subject();
    const Host condition = Host::generate(b8, {203}, [](dim_t i) { return i % 7 % 3; });
    const Host x = Host::random(type, {203}, 1);
    const Host y = Host::random(type, {203}, 2);
    const af::array c = condition.upload();
    const af::array a = x.upload();
    const auto picking = [&](const std::function<Number(dim_t)>& whereTrue,
                             const std::function<Number(dim_t)>& whereFalse) {
        return Host::generate(
            type, {203}, [&](dim_t i) { return condition[i] != Number(0) ? whereTrue(i) : whereFalse(i); });
    };
    const auto fromX = [&](dim_t i) { return x[i]; };
    const auto one = [](dim_t) { return 1; };
    Batch batch;
    batch.add("arrays", af::select(c, a, y.upload()), picking(fromX, [&](dim_t i) { return y[i]; }));
    batch.add("scalar on the right", af::select(c, a, 1.0), picking(fromX, one));
    batch.add("scalar on the left", af::select(c, 1.0, a), picking(one, fromX));
    if (!isComplex(type) && type != b8) {
        batch.add("clamp", af::clamp(a, 2, 5),
                  model::map(type, x, [](Number value) { return std::clamp(value.real(), 2.0L, 5.0L); }));
    }
    EXPECT_TRUE(batch.allMatch());
}

TEST_P(Arith, SelectIgnoresTheSideThatItDoesNotPick) {
    const af::array a = Host::column(f32, {4, -1, 0}).upload();
    EXPECT_TRUE(matches(af::select(a > 0, 1 / af::sqrt(a), 7.0), Host::column(f32, {0.5, 7, 7})));
}

TEST_P(Arith, SelectBroadcastsAndChecksItsOperands) {
    const af::array rows = Host::column(b8, {1, 0}).upload();
    const af::array a = Host(s32, {2, 2}, {1, 2, 3, 4}).upload();
    EXPECT_TRUE(matches(af::select(rows, a, -a), Host(s32, {2, 2}, {1, -2, 3, -4})));
    EXPECT_TRUE(throws(AF_ERR_ARG, {"select", "b8"}, [&] { af::select(a, a, a); }));
    EXPECT_TRUE(throws(AF_ERR_ARG, {"select", "s32", "f32"}, [&] { af::select(rows, a, a.as(f32)); }));
    EXPECT_TRUE(throws(AF_ERR_SIZE, {"select"}, [&] { af::select(af::constant(1, 3, b8), a, a); }));
}

TEST_P(Arith, BroadcastsEveryCombinationOfAxes) {
    const af::dim4 full(35, 4, 3, 2);
    const auto shrunk = [&](unsigned axes) {
        af::dim4 dims = full;
        for (unsigned axis = 0; axis < 4; ++axis) dims[axis] = (axes >> axis & 1U) != 0 ? 1 : full[axis];
        return dims;
    };
    for (unsigned axes = 0; axes < 16; ++axes) {
        const Host x = Host::randomWhole(f32, shrunk(axes), 1);
        for (const af::dim4& dims : {full, shrunk(~axes)}) {
            const Host y = Host::randomWhole(s16, dims, 2);
            EXPECT_TRUE(matches(x.upload() - y.upload(), model::map(f32, x, y, std::minus())));
        }
    }
}

TEST_P(Arith, BroadcastsRowsAndColumnsOverEveryShape) {
    for (const af::dim4& dims : edgeMatrices()) {
        const Host matrix = Host::randomWhole(f32, dims, 1);
        const Host column = Host::randomWhole(f32, {dims[0]}, 2);
        const Host row = Host::randomWhole(f32, {1, dims[1]}, 3);
        EXPECT_TRUE(matches((matrix.upload() - column.upload()) * (row.upload() + row.upload()),
                            model::map(f32, model::map(f32, matrix, column, std::minus()),
                                       model::map(f32, row, row, std::plus()), std::multiplies())));
    }
}

TEST_P(Arith, OnlySomeOperationsBroadcastUnasked) {
    const af::array column = Host::column(s32, {1, 5}).upload();
    const af::array row = Host(s32, {1, 2}, {2, 7}).upload();
    EXPECT_TRUE(matches(af::max(column, row), Host(s32, {2, 2}, {2, 5, 7, 7})));
    EXPECT_TRUE(matches(resultOf(af_lt, column.get(), row.get(), true), Host(b8, {2, 2}, {1, 0, 1, 1})));
    EXPECT_TRUE(throws(AF_ERR_SIZE, {"2x1", "1x2"}, [&] { af::pow(column, row); }));
    EXPECT_TRUE(throws(AF_ERR_SIZE, {"operator+", "2x1", "3x1"}, [&] { column + af::constant(0, 3); }));
}

TEST_P(ArithSize, EveryLengthAndAlignment) {
    for (const dim_t length : edgeSizes(1, subject() == f32 ? 32 * 8192 + 1 : 8193)) {
        const Host x = Host::randomWhole(subject(), {length}, 1);
        const Host y = Host::randomWhole(subject(), {length}, 2);
        const Host expected = model::map(subject(), x, y, [](Number a, Number b) { return a * b + a; });
        const af::array b = y.upload();
        for (const View view : {View::dense, View::offset}) {
            const af::array a = makeOperand(x, view).array;
            EXPECT_TRUE(matches(a * b + a, expected)) << nameOf(view);
        }
    }
}

TEST_P(ArithView, WithEveryOtherView) {
    const auto [x, a] = makeOperand(Host::randomWhole(f32, {67, 35, 2}, 1), subject());
    for (const View view : allViews) {
        const auto [y, b] = makeOperand(Host::randomWhole(f32, {67, 35, 2}, 2), view);
        EXPECT_TRUE(matches(a - b, model::map(f32, x, y, std::minus()))) << nameOf(view);
    }
}

TEST_P(ArithView, AMixedExpressionAgreesWithTheOracle) {
    const af::dim4 dims(131, 70);
    EXPECT_TRUE(allAgreeWithOracle(
        [&] {
            const auto operand = [&](af::dtype type) {
                return makeOperand(Host::random(type, dims, type, 1, 9), subject()).array;
            };
            const af::array bytes = operand(u8);
            const af::array real =
                af::select(bytes > 4, af::log(operand(f64)), (operand(f16) + bytes).as(f64));
            return std::vector{real, operand(c64) * real, (operand(s16) << bytes) ^ operand(s64)};
        },
        {.ulps = 8}));
}

// The CPU makes one pass of any two of these.
TEST_P(Arith, EveryPairOfAddSubtractAndMultiply) {
    const auto apply = [](int op, const auto& a, const auto& b) {
        return op == 0 ? a + b : op == 1 ? a - b : a * b;
    };
    for (const af::dtype type : {f32, f64}) {
        const Host hosts[] = {Host::randomWhole(type, 99, 1), Host::randomWhole(type, 99, 2),
                              Host::randomWhole(type, 99, 3)};
        for (int pair = 0; pair < 9; ++pair) {
            const auto formula = [&](int form, const auto& a, const auto& b, const auto& c) {
                const auto inner = apply(pair % 3, a, b);
                return apply(pair / 3, form == 1 ? c : inner, form == 0 ? c : inner);
            };
            for (const int form : {0, 1, 2}) {
                const Host expected = Host::generate(
                    type, 99, [&](dim_t i) { return formula(form, hosts[0][i], hosts[1][i], hosts[2][i]); });
                EXPECT_TRUE(
                    matches(formula(form, hosts[0].upload(), hosts[1].upload(), hosts[2].upload()), expected))
                    << pair << ' ' << form;
            }
        }
    }
}

// On the CPU its steps take turns on strips of a tile, and share rooms. Tiles end on both sides of a block.
TEST_P(Arith, ALargeExpressionOfValuesOfEverySize) {
    for (const af::dim4& dims : {af::dim4(300007), {1024 + 31, 270}, {1024 + 128 + 33, 230}}) {
        const Host x = Host::randomWhole(f32, dims, 1, 1, 9);
        const Host row = Host::randomWhole(s16, {1, dims[1]}, 2, 1, 9);
        const af::array a = makeOperand(x, View::offset).array;
        const af::array shifted = (a.as(u8) + 1).as(s16) * row.upload();
        const af::array result =
            af::select(a > 4, shifted.as(f64) - a, (a * a).as(s64).as(f64)) + af::abs(a - 5);
        EXPECT_TRUE(matches(result, model::map(f64, x, row,
                                               [](Number value, Number factor) {
                                                   return (value.real() > 4 ? (value + 1.0L) * factor - value
                                                                            : value * value) +
                                                          std::abs(value - 5.0L);
                                               })))
            << dims;
    }
}

TEST_P(Arith, EmptyInEmptyOut) {
    const af::array none(0, s32);
    EXPECT_TRUE(matches(none + none, Host(s32, {0})));
    EXPECT_TRUE(matches(none * 0.5, Host(f32, {0})));
    EXPECT_TRUE(matches(af::sin(none), Host(f32, {0})));
    EXPECT_TRUE(matches(none < none, Host(b8, {0})));
    EXPECT_TRUE(matches(none.as(c64), Host(c64, {0})));
    EXPECT_TRUE(matches(af::select(none > 0, none, none), Host(s32, {0})));
}

}  // namespace
}  // namespace kiln::test
