// Fits a linear or polynomial model by least squares, on the active backend, a chunk at a time.
#pragma once

#include <arrayfire.h>

#include <cstddef>
#include <string>
#include <vector>

#include "share.hpp"

namespace regress {

/// The response is an intercept plus powers 1 to `degree` of each predictor.
struct Model {
    int degree = 1;
    std::vector<std::string> predictors;

    /// The names of the coefficients: "intercept", "x", "x^2" and so on, a predictor at a time.
    std::vector<std::string> terms() const;
};

/// The rows as a whole do not determine the coefficients. All ranks throw it alike.
class ModelError : public std::runtime_error {
public:
    using std::runtime_error::runtime_error;
};

class Fit {
public:
    /// To all the ranks' rows.
    Fit(const Team& team, const Share& share, const Model& model);

    /// In the order of Model::terms().
    const std::vector<double>& coefficients() const { return coefficients_; }
    /// For the values of a chunk.
    af::array fitted(const af::array& values) const { return af::matmul(design(values), solution_); }

private:
    void findScales(const Team& team, const Share& share, dim_t predictors);
    af::array design(const af::array& values) const;

    int degree_;
    /// Far from zero, as years are, a predictor and its powers all look like the column of ones, and the fit
    /// loses digits. So the model is fitted to predictors that are centred and scaled.
    af::array centre_;
    af::array width_;
    af::array solution_;
    std::vector<double> coefficients_;
};

}  // namespace regress
