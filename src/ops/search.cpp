#include "ops/search.hpp"

#include <optional>
#include <utility>

#include "ops/arith.hpp"
#include "ops/create.hpp"
#include "ops/rearrange.hpp"
#include "ops/sort.hpp"

namespace kiln::ops {
namespace {

bool isSigned(Type type) { return Scalar(-1).as(type).as<scalar::f64>() < 0; }

/// Whether `wide` has every value of `narrow`.
bool holds(Type wide, Type narrow) {
    if (sizeOf(wide) <= sizeOf(narrow)) return wide == narrow;
    return isFloating(wide) || (!isFloating(narrow) && (isSigned(wide) || !isSigned(narrow)));
}

std::optional<Type> typeThatHolds(Type a, Type b) {
    for (const Type type : {promote(a, b), Type::s64, Type::f64}) {
        if (holds(type, a) && holds(type, b)) return type;
    }
    return std::nullopt;
}

/// Says whether elements of the sorted vector stand before the insertion points of some values.
class Comparison {
public:
    Comparison(Type sortedType, const Array& values, Side side)
        : common_(typeThatHolds(sortedType, values.type())),
          values_(cast(values, common_.value_or(values.type()))),
          side_(side) {
        if (!common_) parts_.emplace(values);
    }

    Array precede(const Array& elements) const {
        const auto [element, value] = comparable(elements);
        if (side_ == Side::right) {
            const Array isAtMost = binary(Op::lessEqual, element, value);
            return isFloating(values_.type()) ? binary(Op::bitOr, isAtMost, unary(Op::isNan, values_))
                                              : isAtMost;
        }
        if (!isFloating(element.type())) return binary(Op::less, element, value);
        // Not at least the value, and yet a number.
        return binary(Op::less, binary(Op::lessEqual, value, element), binary(Op::equal, elements, elements));
    }

private:
    /// Two arrays of one type that compare as the elements and the values do.
    std::pair<Array, Array> comparable(const Array& elements) const {
        if (common_) return {cast(elements, *common_), values_};
        // The high parts' difference is rounded only when it is too large for the low parts to matter.
        const Parts parts(elements);
        return {binary(Op::sub, parts.high, parts_->high), binary(Op::sub, parts_->low, parts.low)};
    }

    std::optional<Type> common_;
    Array values_;
    Side side_;
    /// Of the values, if there is no common type.
    std::optional<Parts> parts_;
};

}  // namespace

Array searchSorted(Array sorted, Array values, Side side) {
    checkOrdered(sorted, "sorted");
    checkOrdered(values, "values");
    checkVector(sorted, "sorted");
    sorted = flat(sorted);
    checkPositionsFit(sorted.elements(), "sorted");
    colocate({&sorted, &values});
    if (sorted.isEmpty() || values.isEmpty()) return constantLike(values, Scalar(0U));

    sorted.evaluate();
    const Comparison comparison(sorted.type(), flat(values), side);
    // Each answer lies from `base` to `base + length`. The lengths are the same for all values, so the loop
    // runs here, and its steps fuse into as few kernels as the bound on pending work allows.
    Array base = constantLike(flat(values), Scalar(0U));
    for (auto length = static_cast<scalar::u32>(sorted.elements()); length > 1; length -= length / 2) {
        const Array middle = binary(Op::add, base, filledLike(base, length / 2));
        base = select(comparison.precede(takeAlong(sorted, 0, middle)), middle, base);
    }
    base = binary(Op::add, base, comparison.precede(takeAlong(sorted, 0, base)));
    return storedIfSmall(reshape(base, values.dims()), sorted);
}

}  // namespace kiln::ops
