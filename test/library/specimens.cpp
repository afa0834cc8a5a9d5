#include "library/specimens.hpp"

#include <algorithm>
#include <bit>
#include <cmath>
#include <map>
#include <numbers>
#include <numeric>
#include <random>

namespace kiln::test {
namespace {

enum class Kind { random, graded, deficient, zero, huge, tiny };
constexpr std::array allKinds{Kind::random, Kind::graded, Kind::deficient,
                              Kind::zero,   Kind::huge,   Kind::tiny};

struct Specimen {
    std::string name;
    Host values;
    View view = View::dense;
};

bool isHermitian(Family family) { return family == Family::hermitian || family == Family::positiveDefinite; }
bool isInvertible(Family family) {
    return family == Family::invertible || family == Family::positiveDefinite;
}

Host hermitianPart(af::dtype type, const Host& in) {
    return model::map(type, in, adjoint(in), [](Number x, Number y) { return (x + y) / 2.0L; });
}

Host randomMember(af::dtype type, Family family, const af::dim4& dims, std::uint64_t seed) {
    if (family == Family::positiveDefinite) return positiveDefinite(type, dims, seed);
    const Host values = Host::random(type, dims, seed, -1, 1);
    return family == Family::hermitian ? hermitianPart(type, values) : values;
}

/// A kind that the family lacks gives way to another random matrix.
Host member(af::dtype type, Family family, Kind kind, dim_t rows, dim_t columns) {
    const std::uint64_t seed = 1000 * rows + 10 * columns + static_cast<int>(kind);
    const dim_t order = std::min(rows, columns);
    const auto withSpectrum = [&](std::vector<Number> values) {
        if (!isHermitian(family)) return withSingularValues(type, rows, columns, values, seed);
        values.resize(order);
        for (dim_t i = 1; i < order && family == Family::hermitian; i += 2) values[i] = -values[i];
        return withEigenvalues(type, values, seed);
    };
    // With a margin where rounding must not make the matrix singular.
    if (kind == Kind::graded)
        return withSpectrum(graded(order, epsilonOf(type) * (isInvertible(family) ? 32 : 1)));
    if (kind == Kind::deficient && !isInvertible(family)) return withSpectrum(graded((order + 1) / 2, 0.25));
    if (kind == Kind::zero && !isInvertible(family)) return {type, {rows, columns}};
    const long double scale = kind == Kind::huge ? hugeIn(type) : kind == Kind::tiny ? 1 / hugeIn(type) : 1;
    return times(randomMember(type, family, {rows, columns}, seed), scale);
}

/// These stall simple shifts, have repeated, close or defective eigenvalues, or leave nothing to eliminate.
std::vector<Specimen> structured(af::dtype type, dim_t n) {
    const auto matrix = [&](const std::function<long double(dim_t, dim_t)>& at) {
        return Host::generate(type, {n, n}, [&](dim_t i) { return at(i % n, i / n); });
    };
    const auto rotations = [](dim_t i, dim_t j) {
        return i / 2 != j / 2 ? 0 : i == j ? 0.6 : i < j ? -0.8 : 0.8;
    };
    std::vector<Number> twoValues(n, 1);
    std::fill_n(twoValues.begin(), n / 2, -2);
    return {{"identity", identity(type, {n, n})},
            {"diagonal", matrix([](dim_t i, dim_t j) { return i == j ? 1 - i % 3 : 0; })},
            {"Jordan block", matrix([](dim_t i, dim_t j) { return i == j ? 2 : i + 1 == j; })},
            {"lower Jordan block", matrix([](dim_t i, dim_t j) { return i == j ? 2 : i == j + 1; })},
            {"nilpotent", matrix([](dim_t i, dim_t j) { return i > j; })},
            {"cyclic", cyclicPermutation(type, n)},
            {"exchange", matrix([&](dim_t i, dim_t j) { return i + j == n - 1; })},
            {"rotations", matrix(rotations)},
            {"companion", matrix([](dim_t i, dim_t j) { return i == 0 ? -1 : i == j + 1; })},
            {"ones", matrix([](dim_t, dim_t) { return 1; })},
            {"chessboard", matrix([](dim_t i, dim_t j) { return i % 2 == j % 2; })},
            {"Hadamard", matrix([](dim_t i, dim_t j) {
                 return 1 - 2 * (std::popcount(static_cast<unsigned>(i & j)) % 2);
             })},
            {"Wilkinson",
             matrix([&](dim_t i, dim_t j) { return i == j ? std::abs(i - n / 2) : std::abs(i - j) == 1; })},
            {"two eigenvalues", withEigenvalues(type, twoValues, 1)}};
}

class Collection {
public:
    Collection(af::dtype type, Family family) : type_(type), family_(family) {
        for (const af::dim4& dims : {af::dim4(1, 1), {1, 7}, {7, 1}, {2, 2}, {5, 5}, {13, 6}, {6, 13}})
            addEveryKind(dims);
        for (const af::dim4& dims : {af::dim4(9, 9), {9, 6}, {6, 9}}) addEveryView(dims);
        for (const dim_t order : {2, 3, 8, 33}) addStructured(order);

        add({37, 37}, {Kind::tiny, Kind::graded, Kind::deficient});
        add({45, 33}, {Kind::huge, Kind::deficient});
        add({33, 45}, {Kind::random, Kind::graded});
        add({64, 64}, {Kind::random, Kind::deficient});
        add({64, 3}, {Kind::random, Kind::graded});
        add({3, 64}, {Kind::random, Kind::deficient});
        add({41, 41}, {Kind::graded});
        add({70, 70}, {Kind::graded, Kind::huge}, View::offset);
        add({71, 18}, {Kind::tiny, Kind::deficient, Kind::zero});
        add({18, 71}, {Kind::huge, Kind::deficient});

        // A GPU compiles a kernel for the sizes of a batch this large.
        add(family == Family::any ? af::dim4(5, 3) : af::dim4(3, 3), {allKinds.begin(), allKinds.end()});
        specimens_.back().values = model::tile(specimens_.back().values, {1, 1, 1, 171});
    }

    const std::vector<Specimen>& specimens() const { return specimens_; }

private:
    bool admits(const af::dim4& dims) const { return family_ == Family::any || dims[0] == dims[1]; }

    void add(const af::dim4& dims, const std::vector<Kind>& kinds, View view = View::dense) {
        if (!admits(dims)) return;
        std::string name;
        std::vector<Host> matrices;
        for (const Kind kind : kinds) {
            name += std::array{"random ", "graded ", "deficient ", "zero ", "huge ", "tiny "}.at(
                static_cast<int>(kind));
            matrices.push_back(member(type_, family_, kind, dims[0], dims[1]));
        }
        specimens_.push_back({name, batchOf(matrices), view});
    }

    void addEveryKind(const af::dim4& dims) {
        if (!admits(dims)) return;
        for (const Kind kind : allKinds) add(dims, {kind});
        add(dims, {allKinds.begin(), allKinds.end()});
        Host& batch = specimens_.back().values;
        batch = model::reshape(batch, {dims[0], dims[1], 3, 2});
    }

    void addEveryView(const af::dim4& dims) {
        for (const View view : allViews) {
            add(dims, {Kind::random, Kind::graded}, view);
            // Alone, a broadcast repeats a column.
            if (view != View::broadcast || family_ == Family::any) add(dims, {Kind::random}, view);
        }
    }

    void addStructured(dim_t order) {
        if (isInvertible(family_)) return;
        std::string names;
        std::vector<Host> matrices;
        for (Specimen& each : structured(type_, order)) {
            if (isHermitian(family_)) each.values = hermitianPart(type_, each.values);
            names += each.name + ", ";
            matrices.push_back(each.values);
            if (order == 8) specimens_.push_back(each);
        }
        specimens_.push_back({names, batchOf(matrices)});
    }

    af::dtype type_;
    Family family_;
    std::vector<Specimen> specimens_;
};

}  // namespace

void forEachSpecimen(af::dtype type, Family family, const std::function<void(const Operand&)>& visit) {
    static std::map<std::pair<af::dtype, Family>, Collection> collections;
    const Collection& collection = collections.try_emplace({type, family}, type, family).first->second;
    for (const auto& [name, values, view] : collection.specimens()) {
        SCOPED_TRACE(describe(type, values.dims()) + " " + nameOf(view) + ": " + name);
        const Operand operand = makeOperand(values, view);
        visit(operand);
        EXPECT_TRUE(matches(operand.array, operand.host));
    }
}

long double hugeIn(af::dtype type) { return partTypeOf(type) == f32 ? 1e30 : 1e200; }

// A cosine transform, with its rows shuffled and each given a random sign or phase.
Host orthonormal(af::dtype type, dim_t rows, dim_t columns, std::uint64_t seed) {
    std::vector<dim_t> order(rows);
    std::iota(order.begin(), order.end(), 0);
    std::shuffle(order.begin(), order.end(), std::mt19937_64(seed));
    const Host phases =
        model::map(c64, Host::random(type, rows, seed), [](Number x) { return x / std::abs(x); });
    return Host::generate(c64, {rows, columns}, [&](dim_t i) {
        const dim_t steps = (2 * order[i % rows] + 1) * (2 * (i / rows) + 1) % (8 * rows);
        return phases[i % rows] * std::sqrt(2.0L / rows) *
               std::cos(std::numbers::pi_v<long double> * steps / (4 * rows));
    });
}

Host withSingularValues(af::dtype type, dim_t rows, dim_t columns, const std::vector<Number>& values,
                        std::uint64_t seed) {
    const Host u = orthonormal(type, rows, std::ssize(values), seed);
    const Host v = orthonormal(type, columns, std::ssize(values), seed + 1);
    return model::convert(type, product(timesDiagonal(u, Host::column(f64, values)), adjoint(v)));
}

Host withEigenvalues(af::dtype type, const std::vector<Number>& values, std::uint64_t seed) {
    const Host q = orthonormal(type, std::ssize(values), std::ssize(values), seed);
    return hermitianPart(type, product(timesDiagonal(q, Host::column(f64, values)), adjoint(q)));
}

Host positiveDefinite(af::dtype type, const af::dim4& dims, std::uint64_t seed) {
    const Host offDiagonal = hermitianPart(type, Host::random(type, dims, seed, -1, 1));
    return masked(offDiagonal, std::not_equal_to(), 3 * std::sqrt(static_cast<long double>(dims[0])));
}

Host cyclicPermutation(af::dtype type, dim_t order) {
    return masked(
        {type, {order, order}}, [&](dim_t i, dim_t j) { return i != (j + 1) % order; }, 1);
}

std::vector<Number> graded(dim_t count, long double last) {
    std::vector<Number> values(count, 1);
    for (dim_t i = 1; i < count; ++i) values[i] = std::pow(last, static_cast<long double>(i) / (count - 1));
    return values;
}

std::function<bool(dim_t, dim_t)> triangle(bool isUpper) {
    if (isUpper) return std::less_equal();
    return std::greater_equal();
}

}  // namespace kiln::test
