#include "library/ratios.hpp"

#include <algorithm>
#include <cmath>

namespace kiln::test {
namespace {

constexpr long double threshold = 30;

Host widened(const Host& in) { return in.type() == c64 ? in : model::convert(c64, in); }

/// On the parts as plain doubles, because tests are built without optimisation.
Norms distances(const Host& lhs, const Host& rhs) {
    const Host left = widened(lhs);
    const Host right = widened(rhs);
    const auto* x = reinterpret_cast<const double*>(left.bytes().data());
    const auto* y = reinterpret_cast<const double*>(right.bytes().data());
    const dim_t rows = lhs.dims()[0];
    Norms norms(matrixCount(lhs));
    for (long double& norm : norms) {
        for (dim_t column = 0; column < lhs.dims()[1]; ++column) {
            long double sum = 0;
            for (dim_t row = 0; row < rows; ++row, x += 2, y += 2)
                sum += std::hypot(x[0] - y[0], x[1] - y[1]);
            if (sum > norm || std::isnan(sum)) norm = sum;
        }
    }
    return norms;
}

}  // namespace

Norms oneNorms(const Host& in) { return distances(in, Host(c64, in.dims())); }

testing::AssertionResult withinRounding(const Host& actual, const Host& expected, const Norms& scales,
                                        const Host& input) {
    if (auto form = hasForm(actual, actual.type(), expected.dims()); !form) return form;
    const long double unit = std::max(input.dims()[0], input.dims()[1]) * epsilonOf(input.type()) / 2;
    const Norms errors = distances(actual, expected);
    for (std::size_t i = 0; i < errors.size(); ++i) {
        const long double ratio = errors[i] == 0 ? 0 : errors[i] / (unit * scales[i]);
        if (!(ratio < threshold) || !std::isfinite(scales[i])) {
            return testing::AssertionFailure()
                   << "matrix " << i << " has a ratio of " << ratio << " on a scale of " << scales[i];
        }
    }
    return testing::AssertionSuccess();
}

testing::AssertionResult reproduces(const Host& rebuilt, const Host& input) {
    return withinRounding(rebuilt, input, oneNorms(input), input);
}

testing::AssertionResult hasOrthonormalColumns(const Host& q) {
    const Host gram = product(adjoint(q), q);
    return withinRounding(gram, identity(c64, gram.dims()), Norms(1, matrixCount(q)), q);
}

testing::AssertionResult solves(const Host& a, const Host& x, const Host& b) {
    if (auto form = hasForm(x, a.type(), withShape(a.dims(), a.dims()[1], b.dims()[1])); !form) return form;
    return withinRounding(product(a, x), b, oneNorms(a) * oneNorms(x), a);
}

testing::AssertionResult hasForm(const Host& in, af::dtype type, const af::dim4& dims) {
    return testing::AssertionResult(in.type() == type && in.dims() == dims)
           << "is " << describe(in.type(), in.dims()) << " and should be " << describe(type, dims);
}

testing::AssertionResult isTriangular(const Host& in, const std::function<bool(dim_t, dim_t)>& isInside) {
    return matches(in, masked(in, isInside));
}

}  // namespace kiln::test
