// What holds for every factorization and solver alike.
#include <cmath>

#include "core/meter.hpp"
#include "library/specimens.hpp"

namespace kiln::test {
namespace {

using Results = std::array<af::array, 3>;

enum class Shapes { any, tall, square };

struct Routine {
    /// The name in its errors, and then whatever tells its forms apart.
    std::string name;
    Shapes shapes;
    void (*call)(Results& out, af::array& in);

    std::string function() const { return name.substr(0, name.find('_')); }

    /// Evaluated. Results that it does not have are empty.
    Results operator()(af::array in) const {
        Results out;
        call(out, in);
        for (const af::array& result : out) result.eval();
        return out;
    }
};

const std::string& nameOf(const Routine& routine) { return routine.name; }
std::ostream& operator<<(std::ostream& out, const Routine& routine) { return out << routine.name; }

af::array sidesFor(const af::array& a) {
    return Host::generate(a.type(), withShape(a.dims(), a.dims(0), 2), [](dim_t i) { return i % 5 + 1; })
        .upload();
}

const std::vector<Routine>& routines() {
    using enum Shapes;
    using af::array;
    static const std::vector<Routine> all{
        {"qr", any, [](Results& out, array& in) { af::qr(out[0], out[1], out[2], in); }},
        {"qr_packed", any, [](Results& out, array& in) { af::qr(out[0], out[1], in); }},
        {"qr_in_place", any, [](Results& out, array& in) { af::qrInPlace(out[1], in), out[0] = in; }},
        {"thinQr", any, [](Results& out, array& in) { thinQr(out[0], out[1], in); }},
        {"lu", any, [](Results& out, array& in) { af::lu(out[0], out[1], out[2], in); }},
        {"lu_packed", any, [](Results& out, array& in) { af::lu(out[0], out[1], in, false); }},
        {"lu_in_place", any, [](Results& out, array& in) { af::luInPlace(out[1], in), out[0] = in; }},
        {"cholesky", square, [](Results& out, array& in) { af::cholesky(out[0], in); }},
        {"cholesky_in_place", square, [](Results& out, array& in) { af::choleskyInPlace(in), out[0] = in; }},
        {"svd", any, [](Results& out, array& in) { af::svd(out[0], out[1], out[2], in); }},
        {"svd_in_place", tall, [](Results& out, array& in) { af::svdInPlace(out[0], out[1], out[2], in); }},
        {"thinSvd", any, [](Results& out, array& in) { thinSvd(out[0], out[1], out[2], in); }},
        {"singularValues", any, [](Results& out, array& in) { out[0] = singularValues(in); }},
        {"eigh", square, [](Results& out, array& in) { eigh(out[0], out[1], in); }},
        {"eigh_values", square, [](Results& out, array& in) { out[0] = eigh(in); }},
        {"eig", square, [](Results& out, array& in) { eig(out[0], out[1], in); }},
        {"eig_values", square, [](Results& out, array& in) { out[0] = eig(in); }},
        {"solve", any, [](Results& out, array& in) { out[0] = af::solve(in, sidesFor(in)); }},
        {"solve_upper", square,
         [](Results& out, array& in) { out[0] = af::solve(in, sidesFor(in), AF_MAT_UPPER); }},
        {"solveLU", square,
         [](Results& out, array& in) {
             const af::dim4 dims = withShape(in.dims(), in.dims(0), 1);
             const Host noSwaps = Host::generate(s32, dims, [&](dim_t i) { return i % dims[0] + 1; });
             out[0] = af::solveLU(in, noSwaps.upload(), sidesFor(in));
         }},
        {"inverse", square, [](Results& out, array& in) { out[0] = af::inverse(in); }},
        {"pinverse", any, [](Results& out, array& in) { out[0] = af::pinverse(in); }},
        {"lstsq", any, [](Results& out, array& in) { lstsq(out[0], out[1], out[2], in, sidesFor(in)); }}};
    return all;
}

/// Those of `candidates` that the routine takes.
std::vector<af::dim4> shapesFor(const Routine& routine, std::vector<af::dim4> candidates) {
    std::erase_if(candidates, [&](const af::dim4& dims) {
        return (routine.shapes == Shapes::square && dims[0] != dims[1]) ||
               (routine.shapes == Shapes::tall && dims[0] < dims[1]);
    });
    return candidates;
}

Host benign(af::dtype type, const af::dim4& dims) {
    return dims[0] == dims[1] ? positiveDefinite(type, dims, 1) : wellConditioned(type, dims, 1);
}

/// Puts `bad` in the first matrix.
void expectNoAnswer(const Routine& routine, Host in, const Coordinates& at, Number bad) {
    SCOPED_TRACE(testing::Message() << describe(in.type(), in.dims()) << " with " << bad);
    const Results clean = routine(in.upload());
    in.set(in.indexOf(at), bad);
    const Results spoiled = routine(in.upload());
    ASSERT_FALSE(clean[0].isempty());
    for (std::size_t i = 0; i < clean.size() && !clean[i].isempty(); ++i) {
        SCOPED_TRACE("result " + std::to_string(i));
        const Host actual(spoiled[i]);
        const Host expected(clean[i]);
        ASSERT_EQ(actual.dims(), expected.dims());
        if (isFloating(actual.type())) {
            EXPECT_TRUE(isAllNan(matrixAt(actual, 0)));
        }
        for (dim_t other = 1; other < matrixCount(in); ++other)
            EXPECT_TRUE(matches(matrixAt(actual, other), matrixAt(expected, other),
                                {.absolute = 1024 * epsilonOf(actual.type())}));
    }
}

KILN_SUITE_OVER(LinalgRules, everyBackendAndOracle(), routines());

TEST_P(LinalgRules, AMatrixThatIsNotFiniteGivesNanAndSparesItsBatch) {
    for (const af::dim4& dims :
         shapesFor(subject(), {{6, 6}, {6, 6, 2, 2}, {9, 5}, {5, 9}, {9, 5, 2}, {5, 9, 2}})) {
        expectNoAnswer(subject(), benign(f32, dims), {1, dims[1] - 1}, NAN);
        expectNoAnswer(subject(), benign(f64, dims), {4, 4}, INFINITY);
        expectNoAnswer(subject(), benign(c32, dims), {0, 0}, -INFINITY);
        expectNoAnswer(subject(), benign(c64, dims), {2, 3}, {1, NAN});
    }
    expectNoAnswer(subject(), benign(f32, {1, 1}), {0, 0}, INFINITY);
    expectNoAnswer(subject(), benign(f64, {37, 37, 2}), {33, 35}, NAN);
    expectNoAnswer(subject(), benign(f32, {67, 67, 2}), {3, 66}, INFINITY);
}

TEST_P(LinalgRules, ChangesNoOtherArray) {
    for (const af::dim4& dims : {af::dim4(6, 6), {6, 6, 2}}) {
        const Host values = benign(f64, dims);
        const af::array twin = values.upload();
        subject()(twin);
        EXPECT_TRUE(matches(twin, values));

        const Host twice = model::tile(values, {1, 1, 1, 2});
        const af::array parent = twice.upload();
        subject()(parent(af::span, af::span, af::span, 1));
        EXPECT_TRUE(matches(parent, twice));

        af::array source = values.upload();
        const af::array pending = -source;
        subject()(std::move(source));
        EXPECT_TRUE(matches(pending, times(values, -1)));
    }
}

TEST_P(LinalgRules, EmptyMatricesGiveEmptyResults) {
    std::vector<af::dim4> shapes =
        shapesFor(subject(), {{0, 0, 1}, {3, 0, 1}, {0, 3, 1}, {0, 0, 2}, {3, 3, 0}});
    shapes.push_back(af::array().dims());
    for (const af::dim4& dims : shapes) {
        af::array in(dims, f32);
        Results out;
        out[0] = af::constant(1, 1);
        subject().call(out, in);
        for (const af::array& result : out)
            EXPECT_TRUE(result.isempty()) << dims << " gives " << result.dims();
    }
}

TEST_P(LinalgRules, LaunchesNoMoreForALargerBatch) {
    for (const af::dim4& dims : shapesFor(subject(), {{6, 6}, {9, 5}, {5, 9}})) {
        const auto launchesFor = [&](dim_t depth, dim_t count) {
            const af::array in = benign(f32, {dims[0], dims[1], depth, count}).upload();
            const Meter meter;
            subject()(in);
            return meter.launches();
        };
        EXPECT_LE(launchesFor(10, 8), launchesFor(2, 2)) << dims;
    }
}

// A GPU compiles a kernel for the sizes of a large batch.
TEST_P(LinalgRules, ALargeBatchGivesWhatItsPartsDo) {
    const af::dim4 copies(1, 1, 1, 26);
    for (const af::dim4& dims : shapesFor(subject(), {{6, 6, 40}, {9, 5, 40}, {5, 9, 40}})) {
        const Host part = benign(dims[0] < dims[1] ? c64 : f32, dims);
        const Results ofPart = subject()(part.upload());
        const Results ofWhole = subject()(model::tile(part, copies).upload());
        ASSERT_FALSE(ofPart[0].isempty());
        for (std::size_t i = 0; i < ofPart.size() && !ofPart[i].isempty(); ++i)
            EXPECT_TRUE(matches(ofWhole[i], model::tile(Host(ofPart[i]), copies),
                                {.absolute = std::sqrt(epsilonOf(part.type()))}))
                << dims << ", result " << i;
    }
}

TEST_P(LinalgRules, AllocatesNothingInASteadyState) {
    for (const af::dim4& dims : shapesFor(subject(), {{20, 20}, {6, 6, 3}, {70, 9}, {9, 70, 2}})) {
        const af::array in = benign(f32, dims).upload();
        subject()(in);
        subject()(in);
        const auto before = counters().allocations;
        subject()(in);
        EXPECT_EQ(counters().allocations, before) << dims;
    }
}

TEST_P(LinalgRules, RefusesOtherTypesAndShapes) {
    const std::string name = subject().function();
    EXPECT_TRUE(throws(AF_ERR_ARG, {name, "s32"}, [&] { subject()(af::constant(1, 3, 3, s32)); }));
    EXPECT_TRUE(throws(AF_ERR_TYPE, {name, "f16"}, [&] { subject()(af::constant(1, 3, 3, f16)); }));
    if (subject().shapes != Shapes::square) return;
    EXPECT_TRUE(throws(AF_ERR_SIZE, {name, "square", "4x3"}, [&] { subject()(af::constant(1, 4, 3)); }));
}

}  // namespace
}  // namespace kiln::test
