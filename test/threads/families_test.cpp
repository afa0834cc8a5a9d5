// Each family of functions, called by several threads on the same operands, gives what it gives alone.
#include <utility>

#include "threads/crowd.hpp"

namespace kiln::test {
namespace {

using af::array;
using af::seq;
using af::span;

/// Mostly pending, so that the threads also race to evaluate them.
struct Operands {
    explicit Operands(const Host& values)
        : side(values.dims()[0]),
          matrix(values.upload() + 1),
          line(af::flat(matrix)),
          keys(af::range(line.dims(), 0, s32) / 7),
          batch(af::moddims(matrix, 4, 4, side * side / 16) + 40 * af::identity(4, 4, side * side / 16, f64)),
          sparse(af::sparse(matrix * (matrix > 5))) {}

    dim_t side;
    array matrix;
    array line;
    array keys;
    array batch;
    array sparse;
};

array sumOfRuns(const array& keys, const array& values) {
    array runs;
    array sums;
    af::sumByKey(runs, sums, keys, values);
    return sums;
}

array positionsInOrder(const array& values) {
    array sorted;
    array positions;
    af::sort(sorted, positions, values);
    return positions;
}

array clearedAt(array values, const array& positions) {
    values(positions) = 0;
    return values;
}

using In = const Operands&;

/// Between them they reach each place where the CPU backend shares out work.
const std::pair<const char*, array (*)(In)> calls[] = {
    {"store", [](In in) { return af::lgamma(af::abs(in.matrix) + 1) + in.matrix.T(); }},
    {"rows", [](In in) { return in.matrix - af::mean(in.matrix, 0); }},
    {"sum", [](In in) { return af::sum(in.line); }},
    {"sums", [](In in) { return af::sum(in.matrix * in.matrix - in.matrix, 0); }},
    {"accum", [](In in) { return af::accum(in.line); }},
    {"accums", [](In in) { return af::accum(in.matrix, 0); }},
    {"operator", [](In in) { return kiln::scan(in.line, std::plus<array>()); }},
    {"operators", [](In in) { return kiln::scan(in.matrix, std::plus<array>(), 0); }},
    {"sumByKey", [](In in) { return sumOfRuns(in.keys, in.line); }},
    {"where", [](In in) { return af::where(in.line > 0); }},
    {"assign", [](In in) { return clearedAt(in.line, in.keys); }},
    {"scatter", [](In in) { return kiln::scatter(af::tile(in.line, 2), in.keys * 14, in.line); }},
    {"histogram", [](In in) { return kiln::scatter(in.line(seq(8)), in.keys % 8, in.line); }},
    {"sort", [](In in) { return positionsInOrder(in.line); }},
    {"sorts", [](In in) { return af::sort(in.matrix); }},
    {"matmul", [](In in) { return af::matmul(in.matrix, in.matrix); }},
    {"solve", [](In in) { return af::solve(in.batch, in.batch.col(0) + 1); }},
    {"lstsq",
     [](In in) {
         const dim_t rows = in.line.dims(0) / 4;
         return af::solve(af::moddims(in.line, rows, 4), in.line(seq(rows)));
     }},
    {"svd", [](In in) { return kiln::singularValues(in.matrix(seq(16), seq(16))); }},
    {"sparse", [](In in) { return af::matmul(in.sparse, in.matrix(span, seq(4))); }},
    {"sparse transposed", [](In in) { return af::matmulTN(in.sparse, in.matrix(span, seq(8))); }},
    {"fft", [](In in) { return af::fft(in.line); }},
    {"fft2", [](In in) { return af::fft2(in.matrix); }},
    {"convolve", [](In in) { return af::convolve2(in.matrix, in.matrix(seq(3), seq(3))); }},
    {"medfilt", [](In in) { return af::medfilt(in.matrix); }},
    {"long medfilt", [](In in) { return af::medfilt1(in.line(seq(in.side * 16)), 129); }},
    {"iir", [](In in) { return af::iir(in.line(seq(1)), af::constant(1, 2, f64), in.matrix); }},
};

void expectTheSameAsAlone(af::Backend backend, dim_t side, int callers) {
    const Host values = Host::randomWhole(f64, {side, side}, 1);
    for (const auto& [name, call] : calls) {
        const Host expected(call(Operands(values)));
        const Operands shared(values);
        inLockstep(backend, 1, [&, &name = name, &call = call](int thread, int) {
            if (thread < callers) {
                EXPECT_TRUE(matches(call(shared), expected, {.relative = 1e-9, .absolute = 1e-6})) << name;
            }
        });
    }
}

KILN_SUITE(Families, everyBackend());

TEST_P(Families, OnSmallArrays) { expectTheSameAsAlone(backend(), 16, crowdSize); }

TEST_P(Families, OnArraysThatTheCoresShare) { expectTheSameAsAlone(backend(), 384, 2); }

TEST_P(Families, TransformsEvictEachOthersPlans) {
    af::setFFTPlanCacheSize(2);
    inLockstep(backend(), 6, [](int thread, int round) {
        const dim_t length = 8 + (thread + round) % 4;
        const Host impulse = Host::generate(c32, {length}, [&](dim_t i) { return i == 0 ? length : 0; });
        EXPECT_TRUE(matches(af::fft(af::constant(1, length, c32)), impulse, {.absolute = 1e-4}));
    });
    af::setFFTPlanCacheSize(16);
}

}  // namespace
}  // namespace kiln::test
