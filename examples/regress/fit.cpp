#include "fit.hpp"

#include <algorithm>
#include <cmath>
#include <limits>

#include "csv.hpp"

namespace regress {
namespace {

/// A column of ones, then powers 1 to `degree` of each column of t.
af::array designMatrix(const af::array& t, int degree) {
    af::array design = af::constant(1, t.dims(0), 1 + t.dims(1) * degree, f64);
    af::array power = t;
    for (int exponent = 1; exponent <= degree; ++exponent) {
        design(af::span, af::seq(exponent, af::end, degree)) = power;
        power *= t;
    }
    return design;
}

/// af::solve raises no error for dependent columns, and the coefficients that it then gives mean
/// nothing. R's diagonal tells how far each column is from those before it.
void requireIndependent(const af::array& design, double tolerance, const Problem& problem) {
    af::array r = design.copy();
    af::array tau;
    af::qrInPlace(tau, r);
    const auto columns = static_cast<std::size_t>(design.dims(1));
    const std::vector<double> top = toHost<double>(r.rows(0, static_cast<int>(columns) - 1));
    const std::vector<double> norms = toHost<double>(af::sqrt(af::sum(design * design, 0)));
    for (std::size_t column = 1; column < columns; ++column) {
        if (std::abs(top[column * columns + column]) > tolerance * norms[column]) continue;
        const bool isPower = (column - 1) % problem.degree != 0;
        throw InputError("the term \"" + problem.terms()[column] +
                         "\" is a linear combination of the terms before it, so the coefficients are not "
                         "determined; " +
                         (isPower ? "lower --degree" : "--ignore its column"));
    }
}

/// Turns coefficients of powers of (x - centre) / width into those of powers of x, by Horner's rule.
std::vector<double> inOriginalUnits(const std::vector<double>& solution, const std::vector<double>& centres,
                                    const std::vector<double>& widths, int degree) {
    std::vector<double> coefficients(1);
    long double intercept = solution[0];
    for (std::size_t predictor = 0; predictor < centres.size(); ++predictor) {
        std::vector<long double> polynomial(degree + 1);
        for (int exponent = degree; exponent >= 1; --exponent) {
            polynomial[0] += solution[predictor * degree + exponent];
            for (int k = degree; k >= 0; --k) {
                const long double lower = k > 0 ? polynomial[k - 1] : 0;
                polynomial[k] = (lower - centres[predictor] * polynomial[k]) / widths[predictor];
            }
        }
        intercept += polynomial[0];
        coefficients.insert(coefficients.end(), polynomial.begin() + 1, polynomial.end());
    }
    coefficients[0] = static_cast<double>(intercept);
    return coefficients;
}

}  // namespace

std::vector<std::string> Problem::terms() const {
    std::vector<std::string> names{"intercept"};
    for (const std::string& predictor : predictors) {
        names.push_back(predictor);
        for (int exponent = 2; exponent <= degree; ++exponent) {
            names.push_back(predictor + "^" + std::to_string(exponent));
        }
    }
    return names;
}

Fit fit(const Problem& problem) {
    const std::size_t unknowns = 1 + problem.predictors.size() * problem.degree;
    if (problem.rows < unknowns) {
        throw InputError("too few rows: the model has " + std::to_string(unknowns) +
                         " coefficients and needs as many rows, but the file has " +
                         std::to_string(problem.rows));
    }
    const auto rows = static_cast<dim_t>(problem.rows);
    const af::array y(rows, problem.values.data());
    const af::array x(rows, static_cast<dim_t>(problem.predictors.size()), problem.values.data() + rows);

    // Far from zero, as years are, a predictor and its powers all look like the column of ones, and
    // the fit loses digits. So the model is fitted to predictors that are centred and scaled.
    const af::array centre = af::mean(x, 0);
    const af::array width = af::max(x, 0) - af::min(x, 0);
    const std::vector<double> centres = toHost<double>(centre);
    const std::vector<double> widths = toHost<double>(width);
    // Columns that differ by less than rounding, in the factorization or in the data, count as equal.
    double tolerance = 1e-12;
    for (std::size_t predictor = 0; predictor < widths.size(); ++predictor) {
        const double rounding = 16 * std::numeric_limits<double>::epsilon() * std::abs(centres[predictor]);
        if (!std::isfinite(rounding + widths[predictor])) {
            throw InputError("column \"" + problem.predictors[predictor] +
                             "\" is too large to sum; rescale it");
        }
        if (widths[predictor] <= rounding) {
            throw InputError("column \"" + problem.predictors[predictor] +
                             "\" is constant, so it cannot be told from the intercept; --ignore it");
        }
        tolerance = std::max(tolerance, rounding / widths[predictor]);
    }
    const af::array design = designMatrix((x - centre) / width, problem.degree);
    requireIndependent(design, tolerance, problem);

    const af::array solution = af::solve(design, y);
    const af::array fitted = af::matmul(design, solution);
    Fit result{inOriginalUnits(toHost<double>(solution), centres, widths, problem.degree), fitted,
               y - fitted};
    if (!std::all_of(result.coefficients.begin(), result.coefficients.end(),
                     [](double value) { return std::isfinite(value); })) {
        throw InputError("a coefficient is beyond the range of a double; rescale the columns");
    }
    return result;
}

}  // namespace regress
