// The means and moments of af/statistics.h
#include "ops/statistics.hpp"

#include "api/cpp/call.hpp"

using namespace kiln;
using namespace kiln::api;

namespace af {
namespace {

af_var_bias biasOf(bool isbiased) { return isbiased ? AF_VARIANCE_SAMPLE : AF_VARIANCE_POPULATION; }

/// Calls a C function that gives a number as two doubles.
template <class Function, class... Arguments>
Scalar number(const char* name, Function function, const Arguments&... arguments) {
    scalar::c64 result{};
    check(name, function(&result.re, &result.im, toC(arguments)...));
    return Scalar(result);
}

}  // namespace

#define NUMBER(...) fromScalar<T>(number(__func__, __VA_ARGS__))

array mean(const array& in, dim_t dim) { return MAKE(af_mean, in, axisOf(in, dim)); }

array mean(const array& in, const array& weights, dim_t dim) {
    return MAKE(af_mean_weighted, in, weights, axisOf(in, dim));
}

template <class T>
T mean(const array& in) {
    return NUMBER(af_mean_all, in);
}

template <>
AFAPI array mean<array>(const array& in) {
    return COMPUTE(ops::meanOfAll(valueOf(in)));
}

template <class T>
T mean(const array& in, const array& weights) {
    return NUMBER(af_mean_all_weighted, in, weights);
}

array var(const array& in, af_var_bias bias, dim_t dim) { return MAKE(af_var_v2, in, bias, axisOf(in, dim)); }
array var(const array& in, bool isbiased, dim_t dim) { return var(in, biasOf(isbiased), dim); }

array var(const array& in, const array& weights, dim_t dim) {
    return MAKE(af_var_weighted, in, weights, axisOf(in, dim));
}

template <class T>
T var(const array& in, af_var_bias bias) {
    return NUMBER(af_var_all_v2, in, bias);
}

template <class T>
T var(const array& in, bool isbiased) {
    return var<T>(in, biasOf(isbiased));
}

template <class T>
T var(const array& in, const array& weights) {
    return NUMBER(af_var_all_weighted, in, weights);
}

void meanvar(array& mean, array& var, const array& in, const array& weights, af_var_bias bias, dim_t dim) {
    makeTwo(__func__, af_meanvar, mean, var, in, weights, bias, axisOf(in, dim));
}

array stdev(const array& in, af_var_bias bias, dim_t dim) {
    return MAKE(af_stdev_v2, in, bias, axisOf(in, dim));
}
array stdev(const array& in, dim_t dim) { return stdev(in, AF_VARIANCE_POPULATION, dim); }

template <class T>
T stdev(const array& in, af_var_bias bias) {
    return NUMBER(af_stdev_all_v2, in, bias);
}

template <class T>
T stdev(const array& in) {
    return stdev<T>(in, AF_VARIANCE_POPULATION);
}

array cov(const array& X, const array& Y, af_var_bias bias) { return MAKE(af_cov_v2, X, Y, bias); }
array cov(const array& X, const array& Y, bool isbiased) { return cov(X, Y, biasOf(isbiased)); }

template <class T>
T corrcoef(const array& X, const array& Y) {
    return NUMBER(af_corrcoef, X, Y);
}

#define INSTANTIATE(T)                                    \
    template AFAPI T mean<T>(const array&);               \
    template AFAPI T mean<T>(const array&, const array&); \
    template AFAPI T var<T>(const array&, af_var_bias);   \
    template AFAPI T var<T>(const array&, bool);          \
    template AFAPI T var<T>(const array&, const array&);  \
    template AFAPI T stdev<T>(const array&, af_var_bias); \
    template AFAPI T stdev<T>(const array&);              \
    template AFAPI T corrcoef<T>(const array&, const array&);
NUMBER_TYPES(INSTANTIATE)

}  // namespace af
