#include "ops/failures.hpp"

#include <limits>

#include "ops/operators.hpp"

namespace kiln::ops {

Array isNonFinite(const Array& in) { return unary(Op::isNan, in) | unary(Op::isInf, in); }

Array holdsNonFinite(const Array& in, AxisSet axes) {
    // A finite number less itself is 0, and any other NaN. A sum is the quickest of reductions.
    return unary(Op::isNan, reduceOver(Reduction::sum, binary(Op::sub, in, in), axes));
}

Array nanWhere(const Array& flags, const Array& in) {
    constexpr double nan = std::numeric_limits<double>::quiet_NaN();
    return select(flags, filledLike(in, Scalar(scalar::c64{nan, nan})), in);
}

Failures Failures::screen(Array& matrices) {
    Failures failures;
    failures.add(holdsNonFinite(matrices));
    if (failures.flags_)
        matrices.assign(core::Layout::dense(matrices.dims()), replaced(matrices, *failures.flags_, 0));
    return failures;
}

void Failures::add(const Array& outcomes) {
    const Array failed = isNonzero(outcomes);
    if (!holdsAny(failed)) return;
    flags_ = flags_ ? *flags_ | failed : failed;
    flags_->evaluate();
}

void Failures::mark(Array& inPlace) const {
    if (flags_) overwrite(inPlace, marked(inPlace));
}

}  // namespace kiln::ops
