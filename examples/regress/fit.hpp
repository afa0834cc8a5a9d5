// Fits a linear or polynomial model by least squares, on the active backend.
#pragma once

#include <arrayfire.h>

#include <cstddef>
#include <string>
#include <vector>

namespace regress {

/// The response is an intercept plus powers 1 to `degree` of each predictor.
struct Problem {
    std::size_t rows = 0;
    int degree = 1;
    std::vector<std::string> predictors;
    /// The response's column, then each predictor's.
    std::vector<double> values;

    /// The names of the coefficients: "intercept", "x", "x^2" and so on, a predictor at a time.
    std::vector<std::string> terms() const;
};

struct Fit {
    /// In the order of Problem::terms().
    std::vector<double> coefficients;
    af::array fitted;
    af::array residuals;
};

/// Throws InputError when the data do not determine the coefficients.
Fit fit(const Problem& problem);

/// A copy of an array's elements, which must be of type T.
template <class T>
std::vector<T> toHost(const af::array& array) {
    std::vector<T> values(array.elements());
    array.host(values.data());
    return values;
}

}  // namespace regress
