#include "fit.hpp"

#include <algorithm>
#include <cmath>
#include <limits>

namespace regress {
namespace {

using kiln::toVector;

af::array predictorsOf(const af::array& values) { return values.cols(1, af::end); }

/// Columns that differ by less than this, through rounding in the factorization or in the data, count as
/// equal.
double toleranceFor(const std::vector<double>& centres, const std::vector<double>& widths,
                    const Model& model) {
    double tolerance = 1e-12;
    for (std::size_t predictor = 0; predictor < widths.size(); ++predictor) {
        const double rounding = 16 * std::numeric_limits<double>::epsilon() * std::abs(centres[predictor]);
        if (!std::isfinite(rounding + widths[predictor])) {
            throw ModelError("column \"" + model.predictors[predictor] +
                             "\" is too large to sum; rescale it");
        }
        if (widths[predictor] <= rounding) {
            throw ModelError("column \"" + model.predictors[predictor] +
                             "\" is constant, so it cannot be told from the intercept; --ignore it");
        }
        tolerance = std::max(tolerance, rounding / widths[predictor]);
    }
    return tolerance;
}

/// Dependent columns are no error to a solver, and the coefficients that it then gives mean nothing. R's
/// diagonal tells how far each column is from those before it.
void requireIndependent(const af::array& factor, double tolerance, const Model& model) {
    const af::seq terms(static_cast<double>(factor.dims(0) - 1));
    const af::array r = factor(terms, terms);
    const std::vector<double> distances = toVector<double>(af::abs(af::diag(r)));
    const std::vector<double> norms = toVector<double>(af::sqrt(af::sum(r * r, 0)));
    for (std::size_t column = 1; column < norms.size(); ++column) {
        if (distances[column] > tolerance * norms[column]) continue;
        const bool isPower = (column - 1) % model.degree != 0;
        throw ModelError("the term \"" + model.terms()[column] +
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

std::vector<std::string> Model::terms() const {
    std::vector<std::string> names{"intercept"};
    for (const std::string& predictor : predictors) {
        names.push_back(predictor);
        for (int exponent = 2; exponent <= degree; ++exponent) {
            names.push_back(predictor + "^" + std::to_string(exponent));
        }
    }
    return names;
}

Fit::Fit(const Team& team, const Share& share, const Model& model) : degree_(model.degree) {
    const std::size_t unknowns = 1 + model.predictors.size() * model.degree;
    if (share.allRows < unknowns) {
        fail<ModelError>("too few rows: the model has ", unknowns,
                         " coefficients and needs as many rows, but the file has ", share.allRows);
    }
    findScales(team, share, static_cast<dim_t>(model.predictors.size()));
    const std::vector<double> centres = toVector<double>(centre_);
    const std::vector<double> widths = toVector<double>(width_);
    const double tolerance = toleranceFor(centres, widths, model);

    kiln::LeastSquares own;
    share.pass(team, "fitting",
               [&](const af::array& values, const Chunk&) { own.add(design(values), values.col(0)); });
    const kiln::LeastSquares all = team.merge(own);
    requireIndependent(all.factor(), tolerance, model);
    // That has settled the rank.
    solution_ = all.solve(0);

    coefficients_ = inOriginalUnits(toVector<double>(solution_), centres, widths, degree_);
    if (!std::ranges::all_of(coefficients_, [](double value) { return std::isfinite(value); }))
        fail<ModelError>("a coefficient is beyond the range of a double; rescale the columns");
}

void Fit::findScales(const Team& team, const Share& share, dim_t predictors) {
    af::array sum = af::constant(0, 1, predictors, f64);
    af::array least = sum + af::Inf;
    af::array greatest = sum - af::Inf;
    share.pass(team, "scaling", [&](const af::array& values, const Chunk&) {
        const af::array x = predictorsOf(values);
        sum += af::sum(x, 0);
        least = af::min(least, af::min(x, 0));
        greatest = af::max(greatest, af::max(x, 0));
        af::eval(sum, least, greatest);
    });
    centre_ = team.allReduce(sum, AF_BINARY_ADD) / static_cast<double>(share.allRows);
    const af::array top = team.allReduce(greatest, AF_BINARY_MAX);
    width_ = top - team.allReduce(least, AF_BINARY_MIN);
}

/// A column of ones, then powers 1 to the degree of each scaled predictor.
af::array Fit::design(const af::array& values) const {
    const af::array t = (predictorsOf(values) - centre_) / width_;
    af::array columns(t.dims(0), 1 + t.dims(1) * degree_, f64);
    columns.col(0) = 1;
    af::array power = t;
    for (int exponent = 1; exponent <= degree_; ++exponent) {
        columns(af::span, af::seq(exponent, af::end, degree_)) = power;
        power *= t;
    }
    return columns;
}

}  // namespace regress
