#include "ops/reductions.hpp"

#include <random>

namespace kiln::test {
namespace {

struct Functions {
    af::array (*alongAxis)(const af::array&, int);
    af_err (*all)(af_array*, af_array);
    af_err (*toScalar)(double*, double*, af_array);
    void (*byKey)(af::array&, af::array&, const af::array&, const af::array&, int);
};

const Functions& functionsOf(Reduction reduction) {
    static const std::array<Functions, allReductions.size()> table{{
        {af::sum, af_sum_all_array, af_sum_all, af::sumByKey},
        {af::product, af_product_all_array, af_product_all, af::productByKey},
        {af::min, af_min_all_array, af_min_all, af::minByKey},
        {af::max, af_max_all_array, af_max_all, af::maxByKey},
        {af::count, af_count_all_array, af_count_all, af::countByKey},
        {af::allTrue, af_all_true_all_array, af_all_true_all, af::allTrueByKey},
        {af::anyTrue, af_any_true_all_array, af_any_true_all, af::anyTrueByKey},
    }};
    return table.at(static_cast<std::size_t>(reduction));
}

}  // namespace

af::array reduce(Reduction reduction, const af::array& in, int axis) {
    return functionsOf(reduction).alongAxis(in, axis);
}

af::array reduceAll(Reduction reduction, const af::array& in) {
    return resultOf(functionsOf(reduction).all, in.get());
}

Number reduceToScalar(Reduction reduction, const af::array& in) {
    double real = -1;
    double imaginary = -1;
    check(functionsOf(reduction).toScalar(&real, &imaginary, in.get()));
    return {real, imaginary};
}

Groups reduceByKey(Reduction reduction, const af::array& keys, const af::array& values, int axis) {
    Groups groups;
    functionsOf(reduction).byKey(groups.keys, groups.values, keys, values, axis);
    return groups;
}

Host exactData(Reduction reduction, af::dtype type, const af::dim4& dims, dim_t length, std::uint64_t seed) {
    std::mt19937_64 engine(seed);
    const auto isRare = [&] { return engine() % (length + 1) == 0; };
    const auto unit = [&] {
        return std::array<Number, 4>{{1, -1, {0, 1}, {0, -1}}}[engine() % (isComplex(type) ? 4 : 2)];
    };
    const auto nonzero = [&] { return type == b8 ? 1 : unit() * 3.0L; };
    const auto factor = [&]() -> Number {
        if (type == b8) return isRare() ? 0 : 1;
        // Odd integers wrap without ever reaching zero.
        return isFloating(type) ? unit() * (isRare() ? 2.0L : 1.0L) : Number(engine() % 8 * 2 + 1);
    };
    switch (reduction) {
        case Reduction::sum: return Host::randomWhole(type, dims, seed);
        case Reduction::product: return Host::generate(type, dims, [&](dim_t) { return factor(); });
        case Reduction::count: return Host::randomWhole(type, dims, seed, -1, 1);
        case Reduction::allTrue:
            return Host::generate(type, dims, [&](dim_t) { return isRare() ? 0 : nonzero(); });
        case Reduction::anyTrue:
            return Host::generate(type, dims, [&](dim_t) { return isRare() ? nonzero() : 0; });
        default: {
            const auto limit = static_cast<double>(std::min(highestOf(type), 1e9L));
            return Host::random(type, dims, seed, -limit, limit);
        }
    }
}

}  // namespace kiln::test
