#include "core/meter.hpp"
#include "library/ratios.hpp"
#include "library/specimens.hpp"

namespace kiln::test {
namespace {

/// `inner` is the number of columns that `q` should have.
void expectFactors(const Host& q, const Host& r, const Host& in, dim_t inner) {
    const af::dim4& dims = in.dims();
    ASSERT_TRUE(hasForm(q, in.type(), withShape(dims, dims[0], inner)));
    ASSERT_TRUE(hasForm(r, in.type(), withShape(dims, inner, dims[1])));
    EXPECT_TRUE(isTriangular(r, std::less_equal()));
    EXPECT_TRUE(hasOrthonormalColumns(q));
    EXPECT_TRUE(reproduces(product(q, r), in));
}

af::dim4 dimsOfTau(const af::dim4& dims) { return withShape(dims, std::min(dims[0], dims[1]), 1); }

void expectQr(const Operand& in) {
    af::array q;
    af::array r;
    af::array tau;
    af::qr(q, r, tau, in.array);
    expectFactors(Host(q), Host(r), in.host, in.host.dims()[0]);
    EXPECT_TRUE(hasForm(Host(tau), in.host.type(), dimsOfTau(in.host.dims())));
}

/// x -= tau v v^H x, on the parts as plain doubles, where v[0] stands for 1.
void reflect(double* x, const double* v, std::complex<double> tau, dim_t length) {
    double re = x[0];
    double im = x[1];
    for (dim_t i = 2; i < 2 * length; i += 2) {
        re += v[i] * x[i] + v[i + 1] * x[i + 1];
        im += v[i] * x[i + 1] - v[i + 1] * x[i];
    }
    const std::complex<double> along = tau * std::complex(re, im);
    re = along.real();
    im = along.imag();
    x[0] -= re;
    x[1] -= im;
    for (dim_t i = 2; i < 2 * length; i += 2) {
        x[i] -= re * v[i] - im * v[i + 1];
        x[i + 1] -= re * v[i + 1] + im * v[i];
    }
}

/// H(0) H(1) ... R, where H(k) = I - tau[k] v v^H and v is 1 on the diagonal and stored below it.
Host unpacked(const Host& packed, const Host& tau) {
    const Host reflectors = model::convert(c64, packed);
    Host out = masked(reflectors, std::less_equal());
    const auto* v = reinterpret_cast<const double*>(reflectors.bytes().data());
    auto* x = static_cast<double*>(out.data());
    for (dim_t i = tau.elements() - 1; i >= 0; --i) {
        const auto [k, zero, z, w] = tau.coordinatesOf(i);
        const std::complex<double> factor(tau[i]);
        for (dim_t column = k; column < out.dims()[1]; ++column) {
            reflect(x + 2 * out.indexOf({k, column, z, w}), v + 2 * out.indexOf({k, k, z, w}), factor,
                    out.dims()[0] - k);
        }
    }
    return out;
}

void expectPacked(const af::array& packed, const af::array& tau, const Host& in) {
    ASSERT_TRUE(hasForm(Host(packed), in.type(), in.dims()));
    ASSERT_TRUE(hasForm(Host(tau), in.type(), dimsOfTau(in.dims())));
    EXPECT_TRUE(reproduces(unpacked(Host(packed), Host(tau)), in));
}

KILN_SUITE_OVER(QrOfType, everyBackendAndOracle(), lapackTypes);

TEST_P(QrOfType, GivesAUnitaryQAndATriangularR) { forEachSpecimen(subject(), Family::any, expectQr); }

TEST_P(QrOfType, GivesThinFactors) {
    forEachSpecimen(subject(), Family::any, [](const Operand& in) {
        af::array q;
        af::array r;
        thinQr(q, r, in.array);
        expectFactors(Host(q), Host(r), in.host, dimsOfTau(in.host.dims())[0]);
    });
}

TEST_P(QrOfType, PacksAsLapackDoes) {
    forEachSpecimen(subject(), Family::any, [](const Operand& in) {
        af::array packed;
        af::array tau;
        af::qr(packed, tau, in.array);
        expectPacked(packed, tau, in.host);
    });
}

KILN_SUITE(Qr, everyBackend());

TEST_P(Qr, PacksInPlace) {
    for (const View view : allViews) {
        SCOPED_TRACE(nameOf(view));
        Operand in = makeOperand(Host::random(c32, {9, 6, 2}, 1), view);
        af::array tau;
        af::qrInPlace(tau, in.array);
        expectPacked(in.array, tau, in.host);
    }
}

TEST_P(Qr, FactorizesLargerMatrices) {
    expectQr(makeOperand(Host::random(c32, {161, 140}, 2), View::dense));
    expectQr(makeOperand(Host::random(f64, manyLargeMatrices, 3), View::dense));
}

TEST_P(Qr, ThinFactorsNeedMemoryOnlyInProportion) {
    const Operand in = makeOperand(Host::random(f64, {100000, 8}, 4), View::dense);
    const Meter meter;
    af::array q;
    af::array r;
    thinQr(q, r, in.array);
    expectFactors(Host(q), Host(r), in.host, 8);
    EXPECT_LT(meter.peakBytes(), 32 * in.array.bytes());
}

}  // namespace
}  // namespace kiln::test
