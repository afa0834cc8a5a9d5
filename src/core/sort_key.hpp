// Lets the tuned backends sort every type as unsigned integers.
#pragma once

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

    /// Whether this is a floating zero or NaN, which ties in a stable sort with values of other bits.
    KILN_INLINE bool hasTwins(Bits value) const {
        const Bits magnitude = value & flipIfNegative;
        return flipIfNegative != 0 && (magnitude == 0 || magnitude > flipIfNegative - rotation);
    }
    /// Gives twins one key, which decodes to one of them.
    KILN_INLINE Bits encodeTied(Bits value) const {
        const Bits twin = (value & flipIfNegative) == 0 ? Bits{0} : flipIfNegative;
        return encode(hasTwins(value) ? twin : value);
    }

private:
    KILN_INLINE Bits unfold(Bits bits) const {
        return static_cast<Bits>(bits >= sign ? bits ^ flipIfNegative : bits);
    }
};

template <class T>
KeyCode<BitsOf<T>> keyCode(bool descending) {
    using Bits = BitsOf<T>;
    constexpr Bits sign = KeyCode<Bits>::sign;
    const auto flipFor = [=](Bits ascending) {
        return static_cast<Bits>(descending ? ~ascending : ascending);
    };
    if constexpr (scalar::isInteger<T>) {
        return {flipFor(scalar::isSigned<T> ? sign : 0), 0, 0};
    } else if constexpr (scalar::isNarrow<T>) {
        return {flipFor(sign), sign - 1, sign - 1 - T::top};
    } else {
        constexpr int fractionBits = sizeof(T) == 4 ? 23 : 52;
        return {flipFor(sign), sign - 1, (Bits{1} << fractionBits) - 1};
    }
}

}  // namespace kiln::core
