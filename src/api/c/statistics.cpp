// The means and moments of af/statistics.h
#include "ops/statistics.hpp"

#include "api/c/call.hpp"

using namespace kiln;
using namespace kiln::api;
using ops::Bias;
using ops::firstElement;

namespace {

Bias biasOf(af_var_bias bias) {
    switch (bias) {
        case AF_VARIANCE_SAMPLE: return Bias::sample;
        case AF_VARIANCE_DEFAULT:
        case AF_VARIANCE_POPULATION: return Bias::population;
    }
    fail(Status::argument, "bias is ", static_cast<int>(bias),
         ", but must be AF_VARIANCE_DEFAULT, _SAMPLE or _POPULATION");
}

/// The flag says the opposite of its name: true asks for the unbiased estimate.
Bias biasOf(bool isbiased) { return isbiased ? Bias::sample : Bias::population; }

}  // namespace

af_err af_mean(af_array* out, af_array in, dim_t dim) { return PRODUCE(out, ops::mean(ARRAY(in), dim)); }

af_err af_mean_weighted(af_array* out, af_array in, af_array weights, dim_t dim) {
    return PRODUCE(out, ops::mean(ARRAY(in), dim, ARRAY(weights)));
}

af_err af_mean_all(double* real, double* imag, af_array in) {
    return PRODUCE_NUMBER(firstElement(ops::meanOfAll(ARRAY(in))));
}

af_err af_mean_all_weighted(double* real, double* imag, af_array in, af_array weights) {
    return PRODUCE_NUMBER(firstElement(ops::meanOfAll(ARRAY(in), ARRAY(weights))));
}

af_err af_var(af_array* out, af_array in, bool isbiased, dim_t dim) {
    return PRODUCE(out, ops::variance(ARRAY(in), dim, biasOf(isbiased)));
}

af_err af_var_v2(af_array* out, af_array in, af_var_bias bias, dim_t dim) {
    return PRODUCE(out, ops::variance(ARRAY(in), dim, biasOf(bias)));
}

af_err af_var_weighted(af_array* out, af_array in, af_array weights, dim_t dim) {
    return PRODUCE(out, ops::weightedVariance(ARRAY(in), dim, ARRAY(weights)));
}

af_err af_var_all(double* real, double* imag, af_array in, bool isbiased) {
    return PRODUCE_NUMBER(firstElement(ops::varianceOfAll(ARRAY(in), biasOf(isbiased))));
}

af_err af_var_all_v2(double* real, double* imag, af_array in, af_var_bias bias) {
    return PRODUCE_NUMBER(firstElement(ops::varianceOfAll(ARRAY(in), biasOf(bias))));
}

af_err af_var_all_weighted(double* real, double* imag, af_array in, af_array weights) {
    return PRODUCE_NUMBER(firstElement(ops::varianceOfAll(ARRAY(in), Bias::population, ARRAY(weights))));
}

af_err af_meanvar(af_array* mean, af_array* var, af_array in, af_array weights, af_var_bias bias, dim_t dim) {
    return PRODUCE_BOTH(
        mean, var, ops::meanAndVariance(ARRAY(in), dim, biasOf(bias), weights ? ARRAY(weights) : Array()));
}

af_err af_stdev(af_array* out, af_array in, dim_t dim) {
    return PRODUCE(out, ops::standardDeviation(ARRAY(in), dim, Bias::population));
}

af_err af_stdev_v2(af_array* out, af_array in, af_var_bias bias, dim_t dim) {
    return PRODUCE(out, ops::standardDeviation(ARRAY(in), dim, biasOf(bias)));
}

af_err af_stdev_all(double* real, double* imag, af_array in) {
    return PRODUCE_NUMBER(firstElement(ops::standardDeviationOfAll(ARRAY(in), Bias::population)));
}

af_err af_stdev_all_v2(double* real, double* imag, af_array in, af_var_bias bias) {
    return PRODUCE_NUMBER(firstElement(ops::standardDeviationOfAll(ARRAY(in), biasOf(bias))));
}

af_err af_cov(af_array* out, af_array X, af_array Y, bool isbiased) {
    return PRODUCE(out, ops::covariance(ARRAY(X), ARRAY(Y), biasOf(isbiased)));
}

af_err af_cov_v2(af_array* out, af_array X, af_array Y, af_var_bias bias) {
    return PRODUCE(out, ops::covariance(ARRAY(X), ARRAY(Y), biasOf(bias)));
}

af_err af_corrcoef(double* real, double* imag, af_array X, af_array Y) {
    return PRODUCE_NUMBER(ops::correlation(ARRAY(X), ARRAY(Y)));
}
