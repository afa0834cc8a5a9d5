// The arithmetic that the backends share in Library::triangularize. Each keeps a triangle R, which starts as
// zeros, and folds one block of rows after another into it. Step k reflects column k of the block into R's
// diagonal, which is therefore always real, so a complex number's two parts can be treated alike.
#pragma once

#include "core/scalar/real.hpp"

namespace kiln::scalar {

/// The power of two that brings a column's largest element so far near 1, so that no sum of products
/// overflows, and none that matters underflows.
template <class Real>
struct ColumnScale {
    static constexpr int mostExponent = sizeof(Real) == 4 ? 126 : 1022;
    Real factor = sizeof(Real) == 4 ? 0x1p126 : 0x1p1022;

    /// Makes room for elements up to `largest`. Returns what those already scaled must be multiplied by.
    KILN_INLINE Real admit(Real largest) {
        if (!(largest * factor > 4)) return 1;
        const Real before = factor;
        factor = ::ldexp(Real{1}, -min(::ilogb(largest), mostExponent));
        return factor / before;
    }
};

/// The Householder reflector that clears a scaled column below its head.
template <class Real>
struct Reflector {
    /// What the head becomes.
    Real image;
    /// The reflector is I - weight u u^H, where u is the column with this for its head.
    Real lead;
    Real weight;

    /// `squares` is the sum over the column. A NaN or an infinity reaches the image.
    static KILN_INLINE Reflector of(Real head, Real squares) {
        // Too few digits are left for a unitary reflector, and the column is far below a rounding error.
        constexpr Real negligible = sizeof(Real) == 4 ? 0x1p-100 : 0x1p-960;
        const Real total = head * head + squares;
        if (total < negligible) return {head, 0, 0};
        const Real length = ::copysign(sqrt(total), head);
        return {-length, head + length, 1 / (length * (head + length))};
    }

    /// Reflects the head of another column, given its product with the cleared one. Returns the multiple of
    /// the cleared column that the rest of it loses.
    KILN_INLINE Real reflect(Real& head, Real product) const {
        const Real multiple = weight * (lead * head + product);
        head -= multiple * lead;
        return multiple;
    }
};

}  // namespace kiln::scalar
