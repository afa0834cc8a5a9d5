#include "ops/qr.hpp"

#include <algorithm>

#include "ops/diagonal.hpp"
#include "ops/failures.hpp"

namespace kiln::ops {

Qr qr(const Array& in, Vectors vectors) {
    checkLapackType(in, "in");
    if (in.isEmpty()) return {Array::empty(in.type()), Array::empty(in.type()), Array::empty(in.type())};

    const Index rows = in.dims()[0];
    const Index columns = in.dims()[1];
    const Index inner = vectors == Vectors::full ? rows : std::min(rows, columns);
    Array packed = in.copy();
    const Failures failures = Failures::screen(packed);
    const Array tau = reflectInPlace(packed);
    const Array r = triangle(block(packed, 0, 0, inner, columns), Triangle::upper);
    r.evaluate();
    const Array q = inner == columns ? std::move(packed) : resized(packed, rows, inner);
    libraryOf(q).orgqr(matricesOf(q), matricesOf(tau));
    return {failures.marked(q), failures.marked(r), failures.marked(tau)};
}

Array qrInPlace(Array& matrix) {
    checkLapackType(matrix, "in");
    if (matrix.isEmpty()) return Array::empty(matrix.type());
    return workInPlace(matrix, [](Array& packed) {
        const Failures failures = Failures::screen(packed);
        const Array tau = reflectInPlace(packed);
        failures.mark(packed);
        return failures.marked(tau);
    });
}

Array reflectInPlace(const Array& packed) {
    Array tau = batchLike(packed, packed.type(), std::min(packed.dims()[0], packed.dims()[1]));
    libraryOf(packed).geqrf(matricesOf(packed), matricesOf(tau));
    return tau;
}

Array multiplyByQ(MatrixForm form, const Array& packed, const Array& tau, Array c) {
    libraryOf(c).ormqr(form, matricesOf(packed).block(0, 0, c.dims()[0], tau.dims()[0]), matricesOf(tau),
                       matricesOf(c));
    return c;
}

}  // namespace kiln::ops
