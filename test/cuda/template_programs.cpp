#include "cuda/template_programs.hpp"

namespace kiln::test {
namespace {

using af::array;
using Results = std::vector<array>;

/// Stored keys in runs of `run`.
array keysOf(dim_t count, dim_t run) {
    return Host::generate(s32, {count}, [&](dim_t i) { return i / run % 7; }).upload();
}

/// The maps x -> a x + b, with a = 1 or -1. Composing them is exact, and does not commute.
Tuple mapsOf(const array& b) { return {(1 - 2 * (b == 1).as(s32)).as(b.type()), b}; }
Tuple compose(const Tuple& first, const Tuple& second) {
    return {first[0] * second[0], second[0] * first[1] + second[1]};
}

Results store(const MakeOperand& make) { return {make(4099) * make(4099)}; }
Results gather(const MakeOperand& make) { return {af::shift(make({131, 35}), 3, 5)}; }

/// With each rule for the edges, in units that are aligned and in units that are not.
Results neighbours(const MakeOperand& make) {
    const array mask = Host(f32, {3, 2}, {1, 0, 1, 1, 1, 0}).upload();
    return {af::dilate(af::real(make({132, 35})), mask),
            af::medfilt(af::real(make({131, 35})), 3, 3, AF_PAD_SYM),
            af::sum(af::minfilt(af::real(make({68, 67})), 5, 1), 1)};
}

Results transpose(const MakeOperand& make) { return {make({80, 96}).T(), make({131, 67}).T()}; }

Results fold(const MakeOperand& make) { return {af::sum(make({3, 4099}), 0)}; }

Results rows(const MakeOperand& make) {
    const auto centred = [](const array& x, int axis) { return x - af::sum(x, axis); };
    return {centred(make({132, 35}), 0), centred(make({131, 35}), 1)};
}

Results reduce(const MakeOperand& make) {
    array largest;
    array position;
    af::max(largest, position, make({131, 67}), 1);
    return {af::sum(make(150'001)), largest, position};
}

Results scanLines(const MakeOperand& make) {
    return {af::accum(make({131, 35}), 0), af::accum(make({35, 5001}), 1)};
}

/// More than 32 tiles look back over two levels.
Results scanTiles(const MakeOperand& make) { return {af::accum(make(33 * 8192 + 5))}; }
Results scanByKey(const MakeOperand& make) { return {af::scanByKey(keysOf(9001, 129), make(9001))}; }

Results scanWithOperator(const MakeOperand& make) {
    return {scan(mapsOf(make(9001)), compose)[1], kiln::reduce(mapsOf(make({131, 35})), compose, 1)[1]};
}

/// Tiles with few runs park them.
Results reduceByKey(const MakeOperand& make) {
    Results results(4);
    af::sumByKey(results[0], results[1], keysOf(9001, 3), make(9001));
    af::sumByKey(results[2], results[3], keysOf(40'001, 129), make(40'001));
    return results;
}

Results compact(const MakeOperand& make) {
    const array x = make(9001);
    return {x(x != 1)};
}

Results scatter(const MakeOperand& make) {
    const array values = make(4099);
    return {
        kiln::scatter(make(4099), keysOf(4099, 1) * 500, values),
        kiln::scatter(make(7), keysOf(4099, 1), values, values.iscomplex() ? AF_BINARY_ADD : AF_BINARY_MAX)};
}

/// Launches of few points have plain variants.
Results small(const MakeOperand& make) { return {af::sum(af::accum(make(301)))}; }

#define KILN_PROGRAM(name) \
    TemplateProgram { #name, name }
constexpr std::array programs{KILN_PROGRAM(store),
                              KILN_PROGRAM(gather),
                              KILN_PROGRAM(neighbours),
                              KILN_PROGRAM(transpose),
                              KILN_PROGRAM(fold),
                              KILN_PROGRAM(rows),
                              KILN_PROGRAM(reduce),
                              KILN_PROGRAM(scanLines),
                              KILN_PROGRAM(scanTiles),
                              KILN_PROGRAM(scanByKey),
                              KILN_PROGRAM(scanWithOperator),
                              KILN_PROGRAM(reduceByKey),
                              KILN_PROGRAM(compact),
                              KILN_PROGRAM(scatter),
                              KILN_PROGRAM(small)};

}  // namespace

std::span<const TemplateProgram> templatePrograms() { return programs; }

}  // namespace kiln::test
