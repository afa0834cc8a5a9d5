#include "ops/recipe.hpp"

#include "core/op_dispatch.hpp"
#include "ops/arith.hpp"
#include "ops/create.hpp"

namespace kiln::ops {
namespace {

using core::Combiner;

Array replaceNan(const Array& in, NanValue nanValue) {
    if (!nanValue || !isFloating(in.type())) return in;
    return select(unary(Op::isNan, in), filledLike(in, *nanValue), in);
}

}  // namespace

Scalar Recipe::identity() const {
    return core::dispatch<Scalar>(combiner, values.type(), [](auto code, auto) {
        const auto state = code.identity();
        if constexpr (requires { state.value; }) {
            return Scalar(state.value);
        } else {
            return Scalar(state);
        }
    });
}

Recipe recipeFor(Reduction reduction, const Array& in, NanValue nanValue) {
    const auto arithmetic = [&](Combiner combiner) {
        return Recipe{replaceNan(widen(in), nanValue), combiner, info(in.type()).sum};
    };
    const auto extreme = [&](Combiner combiner) {
        return Recipe{cast(in, computedIn(in.type())), combiner, in.type()};
    };
    const auto logical = [&](Combiner combiner) { return Recipe{isNonzero(in), combiner, Type::b8}; };
    switch (reduction) {
        case Reduction::sum: return arithmetic(Combiner::Sum);
        case Reduction::product:
            return in.type() == Type::b8 ? logical(Combiner::Min) : arithmetic(Combiner::Product);
        case Reduction::min: return extreme(Combiner::Min);
        case Reduction::max: return extreme(Combiner::Max);
        case Reduction::count: return {cast(isNonzero(in), Type::u32), Combiner::Sum, Type::u32};
        case Reduction::allTrue: return logical(Combiner::Min);
        case Reduction::anyTrue: return logical(Combiner::Max);
    }
    fail(Status::internal, "unknown reduction");
}

Array widen(const Array& in) { return cast(in.type() == Type::b8 ? isNonzero(in) : in, info(in.type()).sum); }

}  // namespace kiln::ops
