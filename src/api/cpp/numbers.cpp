// af/complex.h
#include <af/complex.h>

#include <complex>

namespace af {
namespace {

std::complex<float> toStd(const cfloat& value) { return {value.real, value.imag}; }
std::complex<double> toStd(const cdouble& value) { return {value.real, value.imag}; }
cfloat fromStd(std::complex<float> value) { return {value.real(), value.imag()}; }
cdouble fromStd(const std::complex<double>& value) { return {value.real(), value.imag()}; }
cdouble widen(const cfloat& value) { return {value.real, value.imag}; }

}  // namespace

#define FUNCTIONS(Complex, Real)                                                                 \
    Real real(Complex val) { return val.real; }                                                  \
    Real imag(Complex val) { return val.imag; }                                                  \
    Real abs(const Complex& val) { return std::abs(toStd(val)); }                                \
    Complex conj(const Complex& val) { return {val.real, -val.imag}; }                           \
    bool operator==(const Complex& lhs, const Complex& rhs) { return toStd(lhs) == toStd(rhs); } \
    bool operator!=(const Complex& lhs, const Complex& rhs) { return toStd(lhs) != toStd(rhs); } \
    std::ostream& operator<<(std::ostream& os, const Complex& in) { return os << toStd(in); }    \
    std::istream& operator>>(std::istream& is, Complex& in) {                                    \
        if (std::complex<Real> value; is >> value) in = fromStd(value);                          \
        return is;                                                                               \
    }
FUNCTIONS(cfloat, float)
FUNCTIONS(cdouble, double)

#define OPERATOR_IN(op, Complex, Real)                            \
    Complex operator op(const Complex& lhs, const Complex& rhs) { \
        return fromStd(toStd(lhs) op toStd(rhs));                 \
    }                                                             \
    Complex operator op(const Complex& lhs, const double& rhs) {  \
        return fromStd(toStd(lhs) op static_cast<Real>(rhs));     \
    }                                                             \
    Complex operator op(const double& lhs, const Complex& rhs) {  \
        return fromStd(static_cast<Real>(lhs) op toStd(rhs));     \
    }
#define OPERATOR(op)                                                                         \
    OPERATOR_IN(op, cfloat, float)                                                           \
    OPERATOR_IN(op, cdouble, double)                                                         \
    cdouble operator op(const cfloat& lhs, const cdouble& rhs) { return widen(lhs) op rhs; } \
    cdouble operator op(const cdouble& lhs, const cfloat& rhs) { return lhs op widen(rhs); }
OPERATOR(+)
OPERATOR(-)
OPERATOR(*)
OPERATOR(/)

}  // namespace af
