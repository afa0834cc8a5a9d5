#include "library/matrices.hpp"

#include <algorithm>
#include <cmath>
#include <cstring>

namespace kiln::test {

Host product(const Host& lhs, const Host& rhs) {
    const Host left = model::convert(c64, lhs);
    const Host right = model::convert(c64, rhs);
    const af::dim4& a = lhs.dims();
    const af::dim4& b = rhs.dims();
    const dim_t rows = a[0];
    const dim_t inner = a[1];
    Host out(c64, af::dim4(rows, b[1], std::max(a[2], b[2]), std::max(a[3], b[3])));
    // On the parts as plain doubles, because tests are built without optimisation.
    const auto* leftParts = reinterpret_cast<const double*>(left.bytes().data());
    const auto* rightParts = reinterpret_cast<const double*>(right.bytes().data());
    for (dim_t first = 0; first < out.elements(); first += rows) {
        const auto [top, column, z, w] = out.coordinatesOf(first);
        const double* x = leftParts + 2 * left.indexOf({0, 0, z % a[2], w % a[3]});
        const double* y = rightParts + 2 * right.indexOf({0, column, z % b[2], w % b[3]});
        double* sums = static_cast<double*>(out.data()) + 2 * first;
        for (dim_t k = 0; k < inner; ++k, y += 2) {
            for (dim_t i = 0; i < rows; ++i, x += 2) {
                sums[2 * i] += x[0] * y[0] - x[1] * y[1];
                sums[2 * i + 1] += x[0] * y[1] + x[1] * y[0];
            }
        }
    }
    return out;
}

Host adjoint(const Host& in) {
    return model::map(in.type(), model::transpose(in), [](Number value) { return std::conj(value); });
}

Host asOperand(const Host& in, af::matProp option) {
    return option == AF_MAT_NONE ? in : option == AF_MAT_TRANS ? model::transpose(in) : adjoint(in);
}

Host masked(Host in, const std::function<bool(dim_t, dim_t)>& keeps, Number other) {
    for (dim_t i = 0; i < in.elements(); ++i) {
        const Coordinates at = in.coordinatesOf(i);
        if (!keeps(at[0], at[1])) in.set(i, other);
    }
    return in;
}

Host identity(af::dtype type, const af::dim4& dims) { return masked({type, dims}, std::not_equal_to(), 1); }

af::dtype partTypeOf(af::dtype type) { return type == c32 ? f32 : type == c64 ? f64 : type; }
af::dtype complexTypeOf(af::dtype type) { return partTypeOf(type) == f64 ? c64 : c32; }

af::dim4 withShape(const af::dim4& dims, dim_t rows, dim_t columns) {
    return {rows, columns, dims[2], dims[3]};
}

dim_t matrixCount(const Host& batch) { return batch.dims()[2] * batch.dims()[3]; }

Host matrixAt(const Host& batch, dim_t index) {
    Host out(batch.type(), {batch.dims()[0], batch.dims()[1]});
    const std::size_t size = out.bytes().size();
    std::memcpy(out.data(), &batch.bytes().at(index * size), size);
    return out;
}

Host batchOf(const std::vector<Host>& matrices) {
    const Host& first = matrices.at(0);
    Host out(first.type(), {first.dims()[0], first.dims()[1], std::ssize(matrices)});
    auto* next = static_cast<std::byte*>(out.data());
    for (const Host& matrix : matrices) next = std::ranges::copy(matrix.bytes(), next).out;
    return out;
}

Host corner(const Host& in, dim_t rows, dim_t columns) {
    const af::dim4& dims = in.dims();
    if (rows == dims[0] && columns == dims[1]) return in;
    return model::slice(in, {model::Pick{0, rows}, {0, columns}, {0, dims[2]}, {0, dims[3]}});
}

Host times(const Host& in, Number factor) {
    return model::map(in.type(), in, [&](Number value) { return value * factor; });
}

Host timesDiagonal(const Host& in, const Host& factors) {
    return model::map(c64, in, model::transpose(factors), std::multiplies());
}

Host wellConditioned(af::dtype type, const af::dim4& dims, std::uint64_t seed) {
    const dim_t order = std::min(dims[0], dims[1]);
    const long double large = 4 * std::sqrt(static_cast<long double>(std::max(dims[0], dims[1])));
    const auto isSmall = [&](dim_t row, dim_t column) { return row >= order || column != (row + 1) % order; };
    return masked(Host::random(type, dims, seed, -1, 1), isSmall, large);
}

testing::AssertionResult near(const Host& actual, const Host& expected, double epsilons) {
    long double largest = 0;
    for (dim_t i = 0; i < expected.elements(); ++i) largest = std::max(largest, std::abs(expected[i]));
    return matches(model::convert(c64, actual), model::convert(c64, expected),
                   {.absolute = epsilons * epsilonOf(actual.type()) * static_cast<double>(largest)});
}

testing::AssertionResult isAllNan(const Host& in) {
    for (dim_t i = 0, count = in.elements(); i < count; ++i) {
        const Number value = in[i];
        if (!std::isnan(value.real()) && !std::isnan(value.imag()))
            return testing::AssertionFailure() << "element " << i << " is " << value << " instead of NaN";
    }
    return testing::AssertionResult(in.elements() > 0) << "it has " << in.elements() << " elements";
}

}  // namespace kiln::test
