// Stands in for libkiln, with signatures that use every way to pass an argument or a result.
#pragma once

#include <af/defines.h>

#include <array>
#include <complex>
#include <vector>

namespace mock {

/// The backend of each call of kiln_prefer_backend.
AFAPI std::vector<af_backend> preferences();

/// These return their arguments. There are more of each kind than registers for it.
AFAPI std::array<long, 10> integers(long a, long b, long c, long d, long e, long f, long g, long h, long i,
                                    long j);
AFAPI std::array<double, 10> reals(double a, double b, double c, double d, double e, double f, double g,
                                   double h, double i, double j);
AFAPI long double widest(long double a);
AFAPI std::complex<double> pair(std::complex<double> a);
AFAPI std::vector<double> variadic(int count, ...);

[[noreturn]] AFAPI void throws(int value);

}  // namespace mock
