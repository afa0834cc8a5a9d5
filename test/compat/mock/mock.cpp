#include "mock.hpp"

#include <kiln/arrays.h>

#include <cstdarg>

namespace {

std::vector<af_backend> preferred;

/// Any function may, but few do, and a stub that lost an argument would go unnoticed.
void spoilArgumentRegisters() {
#if defined(__x86_64__)
    asm volatile(
        ".irp r, rax, rdi, rsi, rdx, rcx, r8, r9, r11; mov $0, %%\\r; .endr;"
        ".irp n, 0, 1, 2, 3, 4, 5, 6, 7; pcmpeqd %%xmm\\n, %%xmm\\n; .endr" ::
            : "rax", "rdi", "rsi", "rdx", "rcx", "r8", "r9", "r11", "xmm0", "xmm1", "xmm2", "xmm3", "xmm4",
              "xmm5", "xmm6", "xmm7");
#else
    asm volatile(
        ".irp n, 0, 1, 2, 3, 4, 5, 6, 7, 8, 9; mov x\\n, 0; .endr;"
        ".irp n, 0, 1, 2, 3, 4, 5, 6, 7; movi v\\n\\().16b, 255; .endr" ::
            : "x0", "x1", "x2", "x3", "x4", "x5", "x6", "x7", "x8", "x9", "v0", "v1", "v2", "v3", "v4", "v5",
              "v6", "v7");
#endif
}

}  // namespace

af_err kiln_prefer_backend(af_backend backend) {
    preferred.push_back(backend);
    spoilArgumentRegisters();
    return AF_SUCCESS;
}

namespace mock {

std::vector<af_backend> preferences() { return preferred; }

std::array<long, 10> integers(long a, long b, long c, long d, long e, long f, long g, long h, long i,
                              long j) {
    return {a, b, c, d, e, f, g, h, i, j};
}

std::array<double, 10> reals(double a, double b, double c, double d, double e, double f, double g, double h,
                             double i, double j) {
    return {a, b, c, d, e, f, g, h, i, j};
}

long double widest(long double a) { return a; }
std::complex<double> pair(std::complex<double> a) { return a; }

std::vector<double> variadic(int count, ...) {
    std::vector<double> values(count);
    std::va_list arguments;
    va_start(arguments, count);
    for (double& value : values) value = va_arg(arguments, double);
    va_end(arguments);
    return values;
}

void throws(int value) { throw value; }

}  // namespace mock
