#include <algorithm>
#include <cmath>
#include <map>
#include <random>

#include "core/meter.hpp"
#include "library/matrices.hpp"

namespace kiln::test {
namespace {

using Extents = std::map<char, dim_t>;

struct Terms {
    std::vector<std::string> operands{1};
    std::string result;

    explicit Terms(const std::string& subscripts) {
        const std::size_t arrow = subscripts.find("->");
        std::map<char, int> uses;
        for (const char letter : subscripts.substr(0, arrow)) {
            if (letter == ',') {
                operands.emplace_back();
            } else {
                operands.back() += letter;
                ++uses[letter];
            }
        }
        for (const auto& [letter, count] : uses) result.append(count == 1 ? 1 : 0, letter);
        if (arrow != std::string::npos) result = subscripts.substr(arrow + 2);
    }
};

af::dim4 dimsOf(const std::string& term, const Extents& extents) {
    af::dim4 dims(1, 1, 1, 1);
    for (unsigned axis = 0; axis < term.size(); ++axis) dims[axis] = extents.at(term[axis]);
    return dims;
}

/// Adds up a product for every choice of values for the letters.
Host evaluate(af::dtype type, const std::string& subscripts, const std::vector<Host>& operands) {
    const Terms terms(subscripts);
    Extents extents;
    for (std::size_t i = 0; i < operands.size(); ++i) {
        for (unsigned axis = 0; axis < terms.operands[i].size(); ++axis) {
            dim_t& extent = extents.try_emplace(terms.operands[i][axis], 1).first->second;
            if (extent == 1) extent = operands[i].dims()[axis];
        }
    }
    dim_t choices = 1;
    for (const auto& [letter, extent] : extents) choices *= extent;

    Host sums(c64, dimsOf(terms.result, extents));
    std::array<dim_t, 128> values{};
    const auto indexIn = [&](const Host& host, const std::string& term) {
        Coordinates at{};
        for (unsigned axis = 0; axis < term.size(); ++axis) at[axis] = values[term[axis]] % host.dims()[axis];
        return host.indexOf(at);
    };
    for (dim_t choice = 0; choice < choices; ++choice) {
        Number term = 1;
        for (std::size_t i = 0; i < operands.size(); ++i)
            term *= operands[i][indexIn(operands[i], terms.operands[i])];
        const dim_t place = indexIn(sums, terms.result);
        sums.set(place, sums[place] + term);
        for (const auto& [letter, extent] : extents) {
            if (++values[letter] < extent) break;
            values[letter] = 0;
        }
    }
    return model::convert(type, sums);
}

af::dtype resultTypeOf(af::dtype type) {
    return isFloating(type) ? type : model::reduce(model::Reduction::sum, Host(type, 2), 0).type();
}

/// On small whole numbers, so that every order of summing is exact.
testing::AssertionResult sumsCorrectly(const std::string& subscripts, af::dtype type,
                                       const std::vector<af::dim4>& shapes, View view = View::dense) {
    std::vector<Host> hosts;
    std::vector<af::array> arrays;
    std::string description = subscripts;
    for (const af::dim4& dims : shapes) {
        const Operand operand = makeOperand(Host::randomWhole(type, dims, hosts.size() + 1, -2, 2), view);
        hosts.push_back(operand.host);
        arrays.push_back(operand.array);
        description += ", " + describe(type, dims);
    }
    const Host actual(einsum(subscripts.c_str(), arrays));
    for (std::size_t i = 0; i < hosts.size(); ++i) EXPECT_TRUE(matches(arrays[i], hosts[i]));
    return matches(actual, evaluate(resultTypeOf(type), subscripts, hosts)) << "\n  in " << description;
}

/// Each letter has an extent of its own, as far as they go round.
testing::AssertionResult sumsCorrectly(const std::string& subscripts, af::dtype type,
                                       View view = View::dense) {
    Extents extents;
    for (const char letter : subscripts) extents[letter] = 2 + letter % 4;
    std::vector<af::dim4> shapes;
    for (const std::string& term : Terms(subscripts).operands) shapes.push_back(dimsOf(term, extents));
    return sumsCorrectly(subscripts, type, shapes, view);
}

constexpr std::array einsumTypes{s32, f16, f32, c64};
KILN_SUITE_OVER(EinsumOfType, everyBackend(), einsumTypes);

TEST_P(EinsumOfType, RearrangesAndSumsOneOperand) {
    for (const char* subscripts :
         {"ij->ji", "ijkl->kilj", "ii", "ii->i", "iji->ji", "iii->i", "ijk->j", "ij->"})
        EXPECT_TRUE(sumsCorrectly(subscripts, subject()));
}

TEST_P(EinsumOfType, MultipliesTwo) {
    for (const char* subscripts :
         {"ij,jk->ik", "ji,kj->ki", "ij,j->i", "i,i", "i,j->ij", "ij,kl->likj", "ij,ij->ij", "ij,ji->",
          "ijd,jkd->ikd", "dij,djk->dik", "ijd,jd->id", "ijk,jkl->il", "ijk,kjl->li", "iij,jk->ik",
          "ijl,jk->k", "ijcd,jkcd->ikcd", ",ij->ji"}) {
        EXPECT_TRUE(sumsCorrectly(subscripts, subject()));
    }
}

TEST_P(EinsumOfType, MultipliesSeveral) {
    for (const char* subscripts : {"i,ij,j", "ij,jk,kl->il", "ij,kl,jk->li", "i,i,i->i", "id,jd,kd->ijk",
                                   "hi,ij,jl,lh", "d,de,ef,fh,hi->i"})
        EXPECT_TRUE(sumsCorrectly(subscripts, subject()));
}

TEST_P(EinsumOfType, MultipliesLargerMatrices) {
    EXPECT_TRUE(sumsCorrectly("ij,jk->ik", subject(), {{17, 40}, {40, 33}}));
    EXPECT_TRUE(sumsCorrectly("jbi,kjb->kbi", subject(), {{18, 3, 17}, {16, 18, 3}}));
}

KILN_SUITE(Einsum, everyBackend());

TEST_P(Einsum, AgreesWithSumsDoneByHand) {
    const af::array a = Host(f32, {2, 2}, {1, 2, 3, 4}).upload();
    const af::array x = Host::column(f32, {1, 10}).upload();
    EXPECT_TRUE(matches(einsum("ii", a), Host::column(f32, {5})));
    EXPECT_TRUE(matches(einsum(" i j , j -> i ", a, x), Host::column(f32, {31, 42})));
    EXPECT_TRUE(matches(einsum("i,ij,j", x, a, x), Host::column(f32, {451})));
    // Nothing is conjugated.
    const af::array z = Host::column(c32, {{0, 1}, {0, 2}}).upload();
    EXPECT_TRUE(matches(einsum("i,i", z, z), Host::column(c32, {-5})));
}

TEST_P(Einsum, OrdersAnImplicitResultByCharacterCode) {
    for (const char* subscripts : {"ji", "ij,jk", "kj,ji", "aB", "zc,cY"})
        EXPECT_TRUE(sumsCorrectly(subscripts, f32));
}

TEST_P(Einsum, StretchesExtentsOfOne) {
    EXPECT_TRUE(sumsCorrectly("ij,ij->ij", f32, {{3, 1}, {1, 4}}));
    EXPECT_TRUE(sumsCorrectly("ij,jk->ik", f32, {{3, 1}, {5, 4}}));
    EXPECT_TRUE(sumsCorrectly("ijb,jkb->ikb", f32, {{3, 5}, {5, 4, 2}}));
    EXPECT_TRUE(sumsCorrectly("i,i,i", f32, {1, 4, 1}));
}

TEST_P(Einsum, TakesEmptyOperands) {
    EXPECT_TRUE(sumsCorrectly("ij,jk->ik", f64, {{3, 0, 1}, {0, 2, 1}}));
    EXPECT_TRUE(sumsCorrectly("ij,jk->ik", f64, {{0, 3, 1}, {3, 2}}));
    EXPECT_TRUE(sumsCorrectly("ij,jk->ik", s16, {{3, 1}, {0, 2, 1}}));
    EXPECT_TRUE(sumsCorrectly("ii", f32, {{0, 0, 1}}));
}

TEST_P(Einsum, ReadsViews) {
    for (const View view : allViews) {
        for (const char* subscripts : {"ijd,kjd->ikd", "iij,j->i"})
            EXPECT_TRUE(sumsCorrectly(subscripts, f64, view)) << nameOf(view);
    }
}

TEST_P(Einsum, TakesEveryType) {
    for (const af::dtype type : allTypes) EXPECT_TRUE(sumsCorrectly("ij,jk->ik", type));
}

TEST_P(Einsum, PromotesMixedTypes) {
    const std::array<af::dtype, 3> cases[] = {{s32, f32, f32}, {f16, f32, f32}, {f64, c32, c64},
                                              {u8, s16, s32},  {b8, u8, u32},   {s64, f16, f16}};
    for (const auto& [left, right, result] : cases) {
        const Host a = Host::randomWhole(left, {3, 4}, 1, 0, 5);
        const Host b = Host::randomWhole(right, {4, 2}, 2, 0, 5);
        EXPECT_TRUE(matches(einsum("ij,jk", a.upload(), b.upload()), evaluate(result, "ij,jk", {a, b})));
    }
}

TEST_P(Einsum, LosesNothingToNarrowTypes) {
    const af::array bytes = af::constant(-100, 3, s8);
    EXPECT_TRUE(matches(einsum("i,i", bytes, bytes), Host::column(s32, {30000})));
    const af::array halves = af::constant(1, 20000, f16);
    EXPECT_TRUE(matches(einsum("i,i", halves, halves), Host::column(f16, {20000})));
    // No double holds this.
    const af::array longs = Host(s64, {2, 2}, {0x1p30L + 1, 0, 0, 1}).upload();
    EXPECT_TRUE(matches(einsum("ij,jk", longs, longs), Host(s64, {2, 2}, {0x1p60L + 0x1p31L + 1, 0, 0, 1})));
}

// Each operand shares a letter with each other one, so that any pair leaves six.
TEST_P(Einsum, KeepsMoreLettersOnTheWayThanAnArrayHasAxes) {
    EXPECT_TRUE(sumsCorrectly("abcd,aefg,behi,cfhj,dgij->", f64, std::vector(5, af::dim4(2, 2, 2, 2))));
}

TEST_P(Einsum, AgreesWithPlainLoopsOnRandomSubscripts) {
    std::mt19937 engine(1);
    // A GPU compiles several kernels for each.
    for (int round = 0; round < (onGpu() ? 40 : 300); ++round) {
        std::string letters = "abcXYZ";
        Extents extents;
        for (const char letter : letters) extents[letter] = 1 + engine() % 4;

        std::string subscripts;
        std::vector<af::dim4> shapes(1 + engine() % 5);
        for (af::dim4& dims : shapes) {
            std::string term(1 + engine() % 4, ' ');
            for (char& letter : term) letter = letters[engine() % letters.size()];
            Extents stretched = extents;
            if (engine() % 4 == 0) stretched[term[0]] = 1;
            dims = dimsOf(term, stretched);
            subscripts += (subscripts.empty() ? "" : ",") + term;
        }
        std::erase_if(letters, [&](char letter) { return subscripts.find(letter) == std::string::npos; });
        std::ranges::shuffle(letters, engine);
        subscripts += "->" + letters.substr(0, engine() % 5);
        EXPECT_TRUE(sumsCorrectly(subscripts, std::array{f32, s32, c64}[round % 3], shapes));
    }
}

/// "ab,bc,cd" for 3.
std::string chainOf(char length) {
    std::string subscripts = "ab";
    for (char letter = 'b'; letter < 'a' + length; ++letter)
        subscripts += {',', letter, static_cast<char>(letter + 1)};
    return subscripts;
}

TEST_P(Einsum, NeedsLittleMemoryForALongChain) {
    constexpr dim_t order = 128;
    constexpr char length = 20;
    const Host one = identity(f32, {order, order});
    const std::vector<af::array> steps(length, model::shift(one, {1, 0, 0, 0}).upload());
    const Meter meter;
    EXPECT_TRUE(matches(einsum(chainOf(length).c_str(), steps), model::shift(one, {length, 0, 0, 0})));
    EXPECT_LE(meter.peakBytes(), 12 * one.bytes().size());
}

TEST_P(Einsum, JoinsTheCheapestPairFirst) {
    constexpr dim_t order = 512;
    const Host x = Host::randomWhole(f32, order, 3);
    const af::array step = model::shift(identity(f32, {order, order}), {1, 0, 0, 0}).upload();
    const af::array vector = x.upload();
    const Meter meter;
    EXPECT_TRUE(matches(einsum("ab,bc,cd,d", step, step, step, vector), model::shift(x, {3, 0, 0, 0})));
    EXPECT_LT(meter.peakBytes(), step.bytes());
}

TEST_P(Einsum, TakesUpTo64Operands) {
    const af::array x = Host::column(f64, {2, -1, 0.5}).upload();
    std::string subscripts = "i";
    for (int count = 1; count < 64; ++count) subscripts += ",i";
    EXPECT_TRUE(matches(einsum((subscripts + "->i").c_str(), std::vector(64, x)),
                        Host::column(f64, {0x1p64, 1, 0x1p-64})));
    EXPECT_TRUE(throws(AF_ERR_ARG, {"einsum", "64"},
                       [&] { einsum((subscripts + ",i").c_str(), std::vector(65, x)); }));
}

TEST_P(Einsum, RefusesBadInput) {
    const af::array a = af::randu(3, 3);
    for (const char* subscripts :
         {"", "ij", "ij,jk,kl", "ij,j1", "ij,jk-ik", "ij,jk>ik", "ij,jk-", "ij,jk->ik->", "ij,jk->i,k",
          "ij,jk->ii", "ij,jk->iz", "...j,jk", "ij,j\xc3\xa9", "ijklm,jk->i", "ijk,lmn", "ijk,lmn->ijklm"}) {
        EXPECT_TRUE(throws(AF_ERR_ARG, {"einsum"}, [&] { einsum(subscripts, a, a); })) << subscripts;
    }
    EXPECT_TRUE(throws(AF_ERR_ARG, {"einsum"}, [&] { einsum(nullptr, a); }));
    EXPECT_TRUE(throws(AF_ERR_ARG, {"einsum"}, [] { einsum("", std::vector<af::array>()); }));
    EXPECT_TRUE(throws(AF_ERR_SIZE, {"einsum", "3", "4"}, [&] { einsum("ij,jk", a, af::randu(4, 2)); }));
    EXPECT_TRUE(throws(AF_ERR_SIZE, {"einsum", "2", "4"}, [] { einsum("ii", af::randu(4, 2)); }));
    EXPECT_TRUE(throws(AF_ERR_SIZE, {"einsum", "equally"}, [] { einsum("ii", af::randu(3)); }));
    EXPECT_TRUE(throws(AF_ERR_SIZE, {"einsum", "3x3"}, [&] { einsum("i", a); }));
}

}  // namespace
}  // namespace kiln::test
