// Solves Poisson's equation, -(u_xx + u_yy) = f with u = 0 on the edge of the unit square, by conjugate
// gradients on a sparse matrix.
#include <arrayfire.h>

#include <cstdio>
#include <iterator>
#include <vector>

#include "checks.hpp"

namespace {

constexpr int side = 150;  // Grid points inside the square, along each axis.
constexpr int unknowns = side * side;
constexpr double spacing = 1.0 / (side + 1);

/// The five-point stencil. COO is the easiest storage to assemble, and CSR the quickest to multiply by.
af::array negativeLaplacian() {
    std::vector<double> values;
    std::vector<int> rows;
    std::vector<int> columns;
    const auto add = [&](int row, int column, double weight) {
        rows.push_back(row);
        columns.push_back(column);
        values.push_back(weight / (spacing * spacing));
    };
    for (int y = 0; y < side; ++y) {
        for (int x = 0; x < side; ++x) {
            const int point = x + side * y;
            add(point, point, 4);
            if (x > 0) add(point, point - 1, -1);
            if (x < side - 1) add(point, point + 1, -1);
            if (y > 0) add(point, point - side, -1);
            if (y < side - 1) add(point, point + side, -1);
        }
    }
    const af::array entries = af::sparse(unknowns, unknowns, std::ssize(values), values.data(), rows.data(),
                                         columns.data(), f64, AF_STORAGE_COO);
    return af::sparseConvertTo(entries, AF_STORAGE_CSR);
}

/// Solves a x = b for a positive definite `a`, until the residual is `tolerance` times as long as `b`.
af::array conjugateGradients(const af::array& a, const af::array& b, double tolerance) {
    af::array x = af::constant(0, b.dims(), b.type());
    af::array residual = b;
    af::array direction = b;
    double squaredResidual = af::dot<double>(b, b);
    const double goal = tolerance * tolerance * squaredResidual;

    int steps = 0;
    for (; squaredResidual > goal && steps < b.elements(); ++steps) {
        const af::array image = af::matmul(a, direction);
        const double stride = squaredResidual / af::dot<double>(direction, image);
        x += stride * direction;
        residual -= stride * image;
        af::eval(x, residual);

        const double previous = squaredResidual;
        squaredResidual = af::dot<double>(residual, residual);
        direction = residual + squaredResidual / previous * direction;
        direction.eval();
    }
    std::printf("  %lld unknowns and %lld entries took %d steps\n", b.elements(), af::sparseGetNNZ(a), steps);
    return x;
}

void solvePoisson() {
    const af::array x = spacing * (1 + af::range(af::dim4(side), 0, f64));
    const af::array y = x.T();
    // The stencil is exact for a cubic in each variable, so all of the error is the solver's.
    const af::array exact = af::flat((x - x * x * x) * (y - y * y));
    const af::array f = af::flat(6 * x * (y - y * y) + 2 * (x - x * x * x));

    const af::array u = conjugateGradients(negativeLaplacian(), f, 1e-10);
    std::printf("  the solution peaks at %.6f\n", af::max<double>(u));
    check("relative distance from the exact solution", af::norm(u - exact) / af::norm(exact), 1e-9);
}

}  // namespace

int main() { return runOnEachBackend(solvePoisson); }
