#include "ops/running_fit.hpp"

#include <algorithm>

#include "core/recorder.hpp"
#include "ops/arith.hpp"
#include "ops/rearrange.hpp"

namespace kiln::ops {
namespace {

/// Rows are folded in once there are twice as many as a factor has, so that short chunks share the cost.
Index mostKept(Index unknowns) { return 2 * (unknowns + 1); }

/// A replay would repeat the work, but not the counting of rows.
void forbidCapture() { core::Recorder::forbid("changes a kiln::LeastSquares"); }

}  // namespace

RunningFit::RunningFit(const Array& factor, Index unknowns, Index rows, Type type) : rows_(rows) {
    if (rows < 0 || (rows == 0) != factor.isEmpty())
        fail(Status::argument, "rows is ", rows, ", which cannot have left a factor of ", factor.dims());
    if (rows == 0) return;
    if (!isLapackType(type)) fail(Status::type, "type is ", type, ", but must be f32, f64, c32 or c64");
    if (factor.type() != promote(type, Type::f64))
        fail(Status::type, "factor is ", factor.type(), ", but that of ", type, " is ",
             promote(type, Type::f64));
    if (unknowns < 1 || factor.dims()[1] <= unknowns ||
        factor.dims()[0] != (rows < unknowns ? rows : unknowns + 1))
        fail(Status::size, "factor is ", factor.dims(), ", which is not that of ", rows, " rows and ",
             unknowns, " unknowns");
    kept_ = factor.copy();
    unknowns_ = unknowns;
    type_ = type;
}

Array RunningFit::left(const Array& rows) const { return slices(rows, 1, 0, unknowns_); }
Array RunningFit::right(const Array& rows) const {
    return slices(rows, 1, unknowns_, rows.dims()[1] - unknowns_);
}

void RunningFit::add(Array a, Array b) {
    forbidCapture();
    if (a.dims()[0] == 0 && b.dims()[0] == 0) return;
    if (!checkSystem(a, b))
        fail(Status::size, "a is ", a.dims(), " and b is ", b.dims(), ", but both need columns");
    if (rows_ > 0) {
        if (a.type() != type_)
            fail(Status::differentTypes, "a is ", a.type(), ", but earlier chunks were ", type_);
        const Dims& kept = kept_.dims();
        const auto check = [&](const char* name, const Dims& dims, Index columns) {
            const Dims wanted = kept.with(0, dims[0]).with(1, columns);
            if (dims != wanted)
                fail(Status::size, name, " is ", dims, ", but must be ", wanted, " to follow earlier chunks");
        };
        check("a", a.dims(), unknowns_);
        check("b", b.dims(), kept[1] - unknowns_);
    }
    Array model = kept_;
    colocate({&a, &b, &model});

    RunningFit chunk;
    chunk.unknowns_ = a.dims()[1];
    chunk.rows_ = a.dims()[0];
    chunk.type_ = a.type();
    const Type wide = promote(a.type(), Type::f64);
    chunk.kept_ = chunk.rows_ > mostKept(chunk.unknowns_) ? condense(a, b)
                                                          : join(1, std::array{cast(a, wide), cast(b, wide)});
    chunk.kept_.evaluate();
    merge(chunk);
}

void RunningFit::merge(const RunningFit& other) {
    forbidCapture();
    if (other.rows_ == 0) return;
    if (rows_ == 0) {
        *this = other;
        return;
    }
    if (other.type_ != type_)
        fail(Status::differentTypes, "other took chunks of ", other.type_, ", but this one of ", type_);
    if (other.unknowns_ != unknowns_ || other.kept_.dims().with(0, 1) != kept_.dims().with(0, 1)) {
        const auto row = [](const Array& part) { return part.dims().with(0, 1); };
        fail(Status::size, "other's rows of a and b are ", row(other.left(other.kept_)), " and ",
             row(other.right(other.kept_)), ", but this one's are ", row(left(kept_)), " and ",
             row(right(kept_)));
    }
    Index rows = 0;
    if (__builtin_add_overflow(rows_, other.rows_, &rows))
        fail(Status::size, "there would be 2^63 rows or more");

    const Array both = join(0, std::array{kept_, moveTo(other.kept_, *kept_.device())});
    kept_ = both.dims()[0] > mostKept(unknowns_) ? condensed(both) : both;
    rows_ = rows;
}

Solution RunningFit::solve(double tolerance) const {
    if (rows_ == 0) return leastSquares(kept_, kept_, tolerance);
    constexpr Index mostRowsCounted = Index{1} << 24;
    if (tolerance < 0)
        tolerance = defaultRankTolerance(type_, std::max(std::min(rows_, mostRowsCounted), unknowns_));
    return leastSquares(left(kept_), right(kept_), tolerance, type_);
}

Array RunningFit::factor() const { return rows_ == 0 || rows_ < unknowns_ ? kept_.copy() : condensed(kept_); }

}  // namespace kiln::ops
