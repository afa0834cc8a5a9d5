// Lets the tuned backends sort every type as unsigned integers.
#pragma once

#include <limits>

#include "core/scalar/numbers.hpp"

namespace kiln::core {

template <class T>
using BitsOf = typename scalar::Choice<sizeof(T) <= 2,
                                       typename scalar::Choice<sizeof(T) == 1, scalar::u8, scalar::u16>::Type,
                                       scalar::Wrapping<T>>::Type;

/// A one-to-one map from the bits of a value to a key, such that ascending keys give the wanted order.
/// It puts -0 below +0, and every NaN last.
template <class Bits>
struct KeyCode {
    Bits flip;
    /// A float holds sign and magnitude, so the negative ones run backwards.
    Bits flipIfNegative;
    /// Flipping leaves NaNs at both ends. Subtracting the number of those in front wraps them to the back.
    Bits rotation;

    static constexpr Bits sign = Bits{1} << (8 * sizeof(Bits) - 1);

    KILN_INLINE Bits encode(Bits value) const { return static_cast<Bits>((unfold(value) ^ flip) - rotation); }
    KILN_INLINE Bits decode(Bits key) const { return unfold(static_cast<Bits>((key + rotation) ^ flip)); }

private:
    KILN_INLINE Bits unfold(Bits bits) const {
        return static_cast<Bits>(bits >= sign ? bits ^ flipIfNegative : bits);
    }
};

template <class T>
KeyCode<BitsOf<T>> keyCode(bool descending) {
    using Bits = BitsOf<T>;
    constexpr Bits sign = KeyCode<Bits>::sign;
    constexpr Bits ascending = scalar::isSigned<T> ? sign : 0;
    const auto flip = static_cast<Bits>(descending ? ~ascending : ascending);
    if constexpr (scalar::isFloat<T>) {
        return {flip, sign - 1, (Bits{1} << (std::numeric_limits<T>::digits - 1)) - 1};
    } else {
        return {flip, 0, 0};
    }
}

}  // namespace kiln::core
