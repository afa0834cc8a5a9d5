// An integer result must not pass through a floating type, which keeps 24 or 53 of its bits.
#include <cmath>

#include "stress/operands.hpp"

namespace kiln::test {
namespace {

using af::array;
using af::dim4;

constexpr std::array wideIntegers{s32, u32, s64, u64};

/// Its neighbours all round to one value in a floating type of its size, and eight of them still add up.
long long largeFor(af::dtype type) { return 1LL << (8 * sizeOf(type) - 5); }

Host plus(const Host& in, long double offset) {
    return model::map(in.type(), in, [&](Number value) { return value + offset; });
}

/// What only moves, compares or picks elements, and so commutes with adding a constant to them. That is
/// `zero`.
Results picksFrom(const array& a, const array& b, long long zero) {
    const array keys = (af::range(dim4(a.dims(0)), 0, s32) / 2).as(s32);
    const array others = af::flat(b);
    array unused;
    Results out(8);
    af::minByKey(unused, out[0], keys, a);
    af::maxByKey(unused, out[1], keys, a);
    groupBy(out[2], out[3], others, af::flat(a), KILN_GROUP_MAX);
    af::topk(out[4], unused, a, 2);
    af::sort(unused, out[5], b, a);
    out[6] = out[7] = a;
    af::replace(out[6], a > b, zero + 1);
    out[7](a == zero + 3) = zero + 1;
    const auto fill = [&](long long value) { return af::constant(value, a.dims(), a.type()); };
    out.insert(out.end(), {af::min(a, b),
                           af::clamp(a, fill(zero + 3), fill(zero + 5)),
                           af::select(a < zero + 3, zero + 1, b),
                           af::real(a),
                           af::conjg(a),
                           af::min(a),
                           af::max(a, 1),
                           fill(af::max<long long>(a)),
                           af::scan(a, 0, AF_BINARY_MAX),
                           af::scanByKey(af::tile(keys, 1, 6), a, 0, AF_BINARY_MIN),
                           reduce(a, larger),
                           af::sort(a),
                           af::setUnique(others),
                           af::setUnion(others, af::flat(a)),
                           af::setIntersect(others, af::flat(a)),
                           scatter(a, keys, b, AF_BINARY_MAX),
                           af::lookup(others, searchSorted(af::sort(others), af::flat(a))),
                           af::pad(a, {1, 1, 0, 0}, {1, 1, 0, 0}, AF_PAD_SYM),
                           af::diag(a),
                           af::medfilt1(a, 3, AF_PAD_SYM),
                           af::medfilt2(a, 2, 2, AF_PAD_SYM),
                           einsum("ij->ji", a)});
    return out;
}

KILN_SUITE_OVER(ExactIntegers, everyBackend(), wideIntegers);

TEST_P(ExactIntegers, AreMovedComparedAndPicked) {
    const Host a = Host::randomWhole(subject(), {6, 6}, 1, 1, 8);
    const Host b = Host::randomWhole(subject(), {6, 6}, 2, 1, 8);
    const long long large = largeFor(subject());
    const Results ofSmall = picksFrom(a.upload(), b.upload(), 0);
    const Results ofLarge = picksFrom(plus(a, large).upload(), plus(b, large).upload(), large);
    for (std::size_t i = 0; i < ofSmall.size(); ++i)
        EXPECT_TRUE(matches(ofLarge[i], plus(Host(ofSmall[i]), large))) << "result " << i;
}

TEST_P(ExactIntegers, InArithmetic) {
    const af::dtype type = subject();
    const Host x = plus(Host::randomWhole(type, {8}, 1, 1, 99), largeFor(type));
    const Host y = Host::randomWhole(type, {8}, 2, 2, 7);
    const array a = x.upload();
    const array b = y.upload();
    Batch batch;
    const auto expect = [&](const char* label, const array& actual, const auto& function) {
        batch.add(label, actual, model::map(type, x, y, [&](Number left, Number right) {
                      return static_cast<long double>(function(model::bitsOf(left), model::bitsOf(right)));
                  }));
    };
    expect("+", a + b, std::plus());
    expect("-", a - b, std::minus());
    expect("*", a * b, std::multiplies());
    expect("/", a / b, std::divides());
    expect("%", a % b, std::modulus());
    expect("mod", af::mod(a, b), std::modulus());
    expect("rem", af::rem(a, b), std::modulus());
    expect("+ 1", a + 1, [](auto left, auto) { return left + 1; });
    expect("pow", af::pow(a, af::constant(1, b.dims(), b.type())), [](auto left, auto) { return left; });
    EXPECT_TRUE(batch.allMatch());
}

TEST_P(ExactIntegers, InSums) {
    const af::dtype type = subject();
    const Host x = plus(Host::randomWhole(type, {8}, 1, 1, 99), largeFor(type));
    const Host total = model::reduceAll(model::Reduction::sum, x);
    const array a = x.upload();
    const array zeros = af::constant(0, 8, s32);
    array unused;
    Results sums(2);
    af::sumByKey(unused, sums[0], zeros, a);
    groupBy(unused, sums[1], zeros, a);
    sums.insert(sums.end(), {af::sum(a), af::sum(a, 0, 0), af::constant(af::sum<long long>(a), 1, type),
                             einsum("i,i", a, af::constant(1, a.dims(), type)),
                             scatter(af::constant(0, 1, type), zeros, a),
                             af::product(af::join(0, af::sum(a), af::constant(1, 1, type)))});
    for (std::size_t i = 0; i < sums.size(); ++i) EXPECT_TRUE(matches(sums[i], total)) << "result " << i;
    EXPECT_TRUE(matches(af::accum(a), model::accumulate(x, 0)));
    EXPECT_TRUE(matches(af::diff1(af::accum(a)), model::slice(x, {{{1, 7}}})));
}

TEST_P(ExactIntegers, InPowersAndRoots) {
    const af::dtype type = subject();
    std::vector<Number> bases;
    std::vector<Number> degrees;
    std::vector<Number> powers;
    const auto addEveryPowerOf = [&](long double base) {
        long double power = base;
        for (int degree = 1; power <= highestOf(type); ++degree) {
            bases.emplace_back(base);
            degrees.emplace_back(degree);
            powers.emplace_back(power);
            power *= base;
        }
    };
    for (const long double base : {2, 3, 7, 10, 1021, 46337}) addEveryPowerOf(base);
    for (const long double root : {highestOf(type), std::sqrt(highestOf(type)), std::cbrt(highestOf(type))})
        addEveryPowerOf(std::floor(root) - 1);

    const Host base = Host::column(type, bases);
    const Host power = Host::column(type, powers);
    const array degree = Host::column(type, degrees).upload();
    EXPECT_TRUE(matches(af::pow(base.upload(), degree), power));
    EXPECT_TRUE(matches(af::root(degree, power.upload()), base));
    EXPECT_TRUE(matches(af::root(degree, plus(power, -1).upload()), plus(base, -1)));

    const int top = std::ilogb(highestOf(type));
    EXPECT_TRUE(matches(af::pow2(af::constant(top, 1, type)), Host::column(type, {std::ldexp(1.0L, top)})));
}

TEST_P(ExactIntegers, InRootsOfTheLargest) {
    const af::dtype type = subject();
    const long double largest = highestOf(type);
    const long double bits = std::ilogb(largest) + 1;
    EXPECT_TRUE(
        matches(af::root(Host::column(type, {1, 2, bits - 1, bits, largest}).upload(),
                         Host::column(type, std::vector<Number>(5, largest)).upload()),
                Host::column(type, {largest, std::floor(std::sqrt(largest - 0x1p-32L * largest)), 2, 1, 1})));
}

TEST_P(ExactIntegers, InRootsOfNegativeDegree) {
    if (lowestOf(subject()) == 0) GTEST_SKIP() << "the type has no sign";
    const array values = Host::column(subject(), {1, 2, 4, 1000}).upload();
    for (const int degree : {-1, -2})
        EXPECT_TRUE(matches(af::root(degree, values), Host::column(subject(), {1, 0, 0, 0})));
}

KILN_SUITE(ExactPositions, everyBackend());

TEST_P(ExactPositions, PastTwoToThe24) {
    constexpr int last = (1 << 24) + 1;
    const Host expected = Host::column(u32, {last});
    const array all = af::range(dim4(last + 1), 0, u32);
    EXPECT_TRUE(matches(all(last), expected));
    EXPECT_TRUE(matches(af::iota(dim4(last + 1), dim4(1), u32)(af::end), expected));
    EXPECT_TRUE(matches(all(expected.upload()), expected));
    EXPECT_TRUE(matches(af::where(all == last), expected));
    EXPECT_TRUE(matches(af::count(all > 0), expected));
    array value;
    array position;
    af::max(value, position, all);
    EXPECT_TRUE(matches(position, expected));
}

}  // namespace
}  // namespace kiln::test
