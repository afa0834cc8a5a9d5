// kiln/std.h: vectors, spans and streams.
#include <gmock/gmock.h>

#include <cstring>
#include <iomanip>
#include <sstream>

#include "core/meter.hpp"
#include "support/support.hpp"

namespace {

struct Bfloat16 {
    std::uint16_t bits;
};
struct TooSmall {
    char bits;
};

}  // namespace

template <>
struct af::dtype_traits<Bfloat16> {
    enum { af_type = kiln::bf16 };
};
template <>
struct af::dtype_traits<TooSmall> {
    enum { af_type = f32 };
};

namespace program {
namespace {

std::ostream& operator<<(std::ostream& out, const af::array& in) {
    return out << in.elements() << " of mine";
}

std::string textOf(const af::array& in) {
    std::ostringstream out;
    out << in << ", " << in(af::span, 0);
    return out.str();
}

}  // namespace
}  // namespace program

namespace kiln::test {
namespace {

using af::dim4;
using testing::ElementsAre;
using testing::EndsWith;
using testing::HasSubstr;
using testing::StartsWith;

KILN_SUITE(Containers, everyBackend());

template <class T>
void expectRoundTrip(af::dtype type) {
    SCOPED_TRACE(nameOf(type));
    const Host host = Host::random(type, {3, 1, 2}, 1);
    const std::vector<T> values = toVector<T>(host.upload());
    EXPECT_TRUE(std::ranges::equal(std::as_bytes(std::span(values)), host.bytes()));
    EXPECT_TRUE(matches(fromVector(values, host.dims()), host));

    std::array<T, 6> fixed{};
    copyTo(host.upload(), std::span(fixed));
    EXPECT_TRUE(matches(fromSpan(std::span<const T, 6>(fixed), host.dims()), host));
}

TEST_P(Containers, HoldEveryType) {
    expectRoundTrip<char>(b8);
    expectRoundTrip<std::int8_t>(s8);
    expectRoundTrip<std::uint8_t>(u8);
    expectRoundTrip<std::int16_t>(s16);
    expectRoundTrip<std::uint16_t>(u16);
    expectRoundTrip<std::int32_t>(s32);
    expectRoundTrip<std::uint32_t>(u32);
    expectRoundTrip<std::int64_t>(s64);
    expectRoundTrip<std::uint64_t>(u64);
    expectRoundTrip<long long>(s64);
    expectRoundTrip<unsigned long long>(u64);
    expectRoundTrip<af::half>(f16);
    expectRoundTrip<float>(f32);
    expectRoundTrip<double>(f64);
    expectRoundTrip<af::cfloat>(c32);
    expectRoundTrip<af::cdouble>(c64);
    expectRoundTrip<std::complex<float>>(c32);
    expectRoundTrip<std::complex<double>>(c64);
    expectRoundTrip<Bfloat16>(bf16);
}

TEST_P(Containers, HoldOnlyTrueAndFalse) {
    EXPECT_TRUE(matches(fromVector(std::vector{true, false, true}), Host::column(b8, {1, 0, 1})));
    const af::array bytes(3, "\0\2\xff");
    EXPECT_EQ(toVector<bool>(bytes), (std::vector{false, true, true}));
    std::array<bool, 3> flags{};
    copyTo(bytes, std::span(flags));
    EXPECT_EQ(std::memcmp(flags.data(), "\0\1\1", 3), 0);
    EXPECT_TRUE(matches(fromSpan(std::span(flags)), Host::column(b8, {0, 1, 1})));
}

TEST_P(Containers, TakePartsAndPendingArrays) {
    af::array a = fromVector(std::vector{1, 2, 3, 4, 5, 6}, {2, 3});
    EXPECT_THAT(toVector<int>(a(af::span, 1)), ElementsAre(3, 4));
    EXPECT_THAT(toVector<int>(a.T() * 2), ElementsAre(2, 6, 10, 4, 8, 12));
    std::vector<int> values(5);
    copyTo(a.row(1), std::span(values).subspan(1, 3));
    EXPECT_THAT(values, ElementsAre(0, 2, 4, 6, 0));
}

TEST_P(Containers, MayBeEmpty) {
    EXPECT_TRUE(matches(fromVector(std::vector<long>()), Host(s64, 0)));
    EXPECT_TRUE(matches(fromSpan(std::span<const double>(), dim4(0, 3)), Host(f64, dim4(0, 3))));
    EXPECT_TRUE(toVector<bool>(fromVector(std::vector<bool>())).empty());
    EXPECT_NO_THROW(copyTo(af::array(), std::span<float>()));
}

TEST_P(Containers, MustMatchInTypeAndSize) {
    std::vector<float> values(4, -1);
    const af::array three = af::range(3);
    EXPECT_TRUE(throws(AF_ERR_SIZE, {"kiln::fromVector", "2x3", "has 4"}, [&] {
        fromVector(values, {2, 3});
    }));
    EXPECT_TRUE(
        throws(AF_ERR_SIZE, {"kiln::fromSpan", "3x1", "has 4"}, [&] { fromSpan(std::span(values), 3); }));
    EXPECT_TRUE(throws(AF_ERR_SIZE, {"negative"}, [&] { fromVector(values, {-2, -2}); }));
    EXPECT_TRUE(throws(AF_ERR_SIZE, {"kiln::copyTo", "has 4"}, [&] { copyTo(three, std::span(values)); }));
    EXPECT_TRUE(throws(AF_ERR_SIZE, {"has 2"}, [&] { copyTo(three, std::span(values).first(2)); }));
    EXPECT_TRUE(throws(AF_ERR_TYPE, {"in is s32", "as(f32)"},
                       [&] { copyTo(af::range(4).as(s32), std::span(values)); }));
    EXPECT_THAT(values, testing::Each(-1));

    const af::array huge = af::constant(0, dim4(1 << 25, 1 << 25));
    EXPECT_TRUE(throws(AF_ERR_TYPE, {"kiln::toVector", "in is f32", "s32"}, [&] { toVector<int>(huge); }));
    EXPECT_TRUE(throws(AF_ERR_TYPE, {"T has 1 byte", "f32"}, [&] { toVector<TooSmall>(three); }));
    EXPECT_TRUE(throws(AF_ERR_TYPE, {"T has 1 byte"}, [&] { fromVector(std::vector<TooSmall>(4)); }));
    EXPECT_TRUE(
        throws(AF_ERR_ARG, {"in is sparse"}, [&] { toVector<float>(af::sparse(af::identity(2, 2))); }));
}

KILN_SUITE(Printing, everyBackend());

template <class... Parts>
std::string textOf(const Parts&... parts) {
    std::ostringstream out;
    (out << ... << parts);
    return out.str();
}

TEST_P(Printing, GivesShapeTypeAndRows) {
    af::array a = Host(f32, {2, 3}, {1, -2.5, 3, 4, 5, 60}).upload();
    EXPECT_EQ(textOf(a),
              "2x3 f32\n"
              "   1    3    5\n"
              "-2.5    4   60");
    EXPECT_EQ(textOf(a(af::span, 1)), "2x1 f32\n3\n4");
    EXPECT_EQ(textOf(a.row(0) + a.row(0)), "1x3 f32\n 2  6 10");
    EXPECT_EQ(textOf(af::constant(1, 1, s32) << 3), "1x1 s32\n8");
    EXPECT_EQ(textOf(af::array()), "0x1 f32");
    EXPECT_EQ(textOf(af::array(dim4(2000, 0, 3), u8)), "2000x0x3 u8");
}

TEST_P(Printing, GivesEveryTypeAsNumbers) {
    for (const af::dtype type : integerTypes)
        EXPECT_EQ(textOf(af::constant(65, 1, type)), textOf("1x1 ", nameOf(type), "\n65"));
    for (const af::dtype type : narrowTypes)
        EXPECT_EQ(textOf(af::constant(-1.5, 1).as(type)), textOf("1x1 ", nameOf(type), "\n-1.5"));
    EXPECT_EQ(textOf(af::array{UINT64_MAX + 0ULL}), "1x1 u64\n18446744073709551615");
    EXPECT_EQ(textOf(Host::column(c32, {{1, -0.5}}).upload()), "1x1 c32\n(1,-0.5)");
    EXPECT_EQ(textOf(af::array(1, 2, "\0\2")), "1x2 b8\n0 1");
}

TEST_P(Printing, FollowsTheStream) {
    const af::array a = af::array{1.0 / 3, 20.0}.T();
    EXPECT_EQ(textOf(std::setprecision(2), a), "1x2 f64\n0.33   20");
    EXPECT_EQ(textOf(std::fixed, std::setprecision(1), std::showpos, a), "1x2 f64\n +0.3 +20.0");
    EXPECT_EQ(textOf(std::scientific, std::setprecision(0), a), "1x2 f64\n3e-01 2e+01");
    EXPECT_EQ(textOf(std::boolalpha, a > 1), "1x2 b8\nfalse  true");
    EXPECT_EQ(textOf(std::setw(12), af::array{7}, 1), "1x1 s32\n           71");
    EXPECT_THAT(textOf(std::hex, af::constant(255, 16, u8)), StartsWith("16x1 u8\nff\n"));
}

TEST_P(Printing, NamesEachMatrix) {
    EXPECT_EQ(textOf(af::iota(dim4(1, 2, 2))), "1x2x2 f32\n\n(span, span, 0)\n0 1\n\n(span, span, 1)\n2 3");
    EXPECT_EQ(textOf(af::iota(dim4(2, 1, 1, 2))),
              "2x1x1x2 f32\n\n(span, span, 0, 0)\n0\n1\n\n(span, span, 0, 1)\n2\n3");
}

TEST_P(Printing, AbbreviatesAboveAThousandElements) {
    EXPECT_THAT(textOf(af::range(1000)), testing::Not(HasSubstr("...")));
    EXPECT_EQ(textOf(af::range(1001)), "1001x1 f32\n   0\n   1\n   2\n ...\n 998\n 999\n1000");
    EXPECT_EQ(textOf(af::iota(dim4(6, 200))),
              "6x200 f32\n"
              "   0    6   12 ... 1182 1188 1194\n"
              "   1    7   13 ... 1183 1189 1195\n"
              "   2    8   14 ... 1184 1190 1196\n"
              "   3    9   15 ... 1185 1191 1197\n"
              "   4   10   16 ... 1186 1192 1198\n"
              "   5   11   17 ... 1187 1193 1199");
    const std::string text = textOf(af::iota(dim4(1, 1, 100, 100)));
    EXPECT_THAT(text, HasSubstr("(span, span, 2, 0)\n   2\n\n...\n\n(span, span, 97, 0)\n  97\n"));
    EXPECT_THAT(text, HasSubstr("(span, span, 99, 2)\n 299\n\n...\n\n(span, span, 0, 97)\n9700\n"));
}

TEST_P(Printing, ShowsTheSameOfAView) {
    for (const View view : allViews) {
        const Operand in = makeOperand(Host::random(s16, {7, 9, 8, 10}, 1), view);
        EXPECT_EQ(textOf(in.array), textOf(in.host.upload())) << nameOf(view);
    }
}

TEST_P(Printing, ComputesAndFetchesOnlyWhatItShows) {
    const af::array stored = Host::randomWhole(s32, {1000, 1000}, 1, 5, 5).upload();
    const Meter meter;
    EXPECT_THAT(textOf(stored), EndsWith("\n5 5 5 ... 5 5 5"));
    EXPECT_THAT(textOf(stored.T() + stored), EndsWith(" ... 10 10 10"));
    EXPECT_THAT(textOf(af::constant(1, 100000, 100000)), EndsWith("\n1 1 1 ... 1 1 1"));
    EXPECT_THAT(textOf(af::range(dim4(10'000'000'000), 0, s64)), EndsWith("\n9999999998\n9999999999"));
    EXPECT_THAT(textOf(af::iota(dim4(1000, 1000, 100, 100), 1, s64) + 1),
                EndsWith(" 9999999000 10000000000"));
    EXPECT_LE(meter.bytesStored(), (3 * 36) * sizeof(int) + (6 + 6 * 6 * 6 * 6) * sizeof(long));
}

TEST_P(Printing, ListsTheEntriesOfASparseMatrix) {
    const af::array dense = Host(f32, {3, 2}, {0, 0, 2.5, 7, 0, 0}).upload();
    EXPECT_EQ(textOf(af::sparse(dense)), "3x2 f32, CSR with 2 entries\n(0, 1)   7\n(2, 0) 2.5");
    EXPECT_EQ(textOf(af::sparse(dense, AF_STORAGE_COO)),
              "3x2 f32, COO with 2 entries\n(2, 0) 2.5\n(0, 1)   7");
    EXPECT_EQ(textOf(af::sparse(dense).T()), "2x3 f32, CSC with 2 entries\n(1, 0)   7\n(0, 2) 2.5");
    EXPECT_EQ(textOf(af::sparse(dense * 0)), "3x2 f32, CSR with 0 entries");
    EXPECT_EQ(textOf(af::sparse(af::iota(dim4(1000, 2)) + 1)),
              "1000x2 f32, CSR with 2000 entries\n"
              "  (0, 0)    1\n"
              "  (0, 1) 1001\n"
              "  (1, 0)    2\n"
              "...\n"
              "(998, 1) 1999\n"
              "(999, 0) 1000\n"
              "(999, 1) 2000");
}

TEST_P(Printing, YieldsToAProgramsOwnOperator) {
    EXPECT_EQ(program::textOf(af::constant(0, 2, 3)), "6 of mine, 2 of mine");
}

}  // namespace
}  // namespace kiln::test
