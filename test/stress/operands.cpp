#include "stress/operands.hpp"

namespace kiln::test {
namespace {

using af::array;

template <array (*hold)(const Host&)>
Operands both(const Host& matrix) {
    return {hold(matrix), hold(model::transpose(matrix))};
}

template <View view>
array viewOf(const Host& matrix) {
    return makeOperand(matrix, view).array;
}

/// Dense, but only a part of its buffer.
template <int which>
array sliceOfThree(const Host& matrix) {
    std::array slices{Host(matrix.type(), matrix.dims()), Host(matrix.type(), matrix.dims()),
                      Host(matrix.type(), matrix.dims())};
    slices[which] = matrix;
    return model::join(2, model::join(2, slices[0], slices[1]), slices[2]).upload().slice(which);
}

array sliceOfPending(const Host& matrix) {
    const array parent = model::join(0, matrix, matrix).upload() * 1;
    return parent.rows(0, static_cast<int>(matrix.dims()[0]) - 1);
}

array gathered(const Host& matrix) { return af::shift(model::shift(matrix, {1, 2, 0, 0}).upload(), -1, -2); }

array reduced(const Host& matrix) {
    return af::sum(model::join(2, matrix, Host(matrix.type(), matrix.dims())).upload(), 2);
}

Operands sumOfTiles(const Host& matrix) {
    const dim_t order = matrix.dims()[0];
    const Host rest = Host::generate(matrix.type(), matrix.dims(), [&](dim_t i) {
        const Coordinates at = matrix.coordinatesOf(i);
        return matrix[i] - static_cast<long double>(2 * at[0] + 2 * at[1]);
    });
    const array v = af::range(order) * 2;
    const array a = af::tile(v, {1, order}) + af::tile(v.T(), af::dim4(order, 1)) + rest.upload();
    return {a, a.T()};
}

}  // namespace

const Form storedForm{"stored", both<viewOf<View::dense>>};
const Form pendingForm{"pending", sumOfTiles};
const Form steppedForm{"stepped", both<viewOf<View::stepped>>};

std::vector<Form> everyLazyForm() {
    return {pendingForm,
            steppedForm,
            {"offset", both<viewOf<View::offset>>},
            {"reversed", both<viewOf<View::reversed>>},
            {"transposed", both<viewOf<View::transposed>>},
            {"first slice", both<sliceOfThree<0>>},
            {"middle slice", both<sliceOfThree<1>>},
            {"slice of a pending array", both<sliceOfPending>},
            {"gathered", both<gathered>},
            {"reduced", both<reduced>}};
}

Host wellConditioned(af::dtype type, dim_t order) {
    Host matrix = Host::randomWhole(type, {order, order}, 1, 1, 8);
    for (dim_t i = 0; i < matrix.elements(); i += order + 1)
        matrix.set(i, matrix[i] + static_cast<long double>(8 * order));
    return matrix;
}

Outcome outcomeOf(Results results, const Operands& in) {
    evaluateTogether(results);
    results.insert(results.end(), {in.a, in.b});
    return {results.begin(), results.end()};
}

testing::AssertionResult sameOutcome(const Outcome& actual, const Outcome& expected) {
    if (actual.size() != expected.size()) return testing::AssertionFailure() << "the counts of arrays differ";
    for (std::size_t i = 0; i < actual.size(); ++i) {
        if (actual[i].type() == expected[i].type() && actual[i].dims() == expected[i].dims() &&
            actual[i].bytes() == expected[i].bytes())
            continue;
        testing::AssertionResult result = matches(actual[i], expected[i], {.ulps = 64, .absolute = 1e-4});
        if (!result) return result << "\n  in array " << i << " of " << actual.size();
    }
    return testing::AssertionSuccess();
}

}  // namespace kiln::test
