// Least squares on rows that come in chunks.
#pragma once

#include "ops/least_squares.hpp"
#include "ops/solve.hpp"

namespace kiln::ops {

/// See kiln::LeastSquares.
class RunningFit {
public:
    RunningFit() = default;
    RunningFit(const Array& factor, Index unknowns, Index rows, Type type);

    void add(Array a, Array b);
    void merge(const RunningFit& other);

    Solution solve(double tolerance) const;
    Array factor() const;
    Index unknowns() const { return unknowns_; }
    Index rows() const { return rows_; }
    Type type() const { return type_; }

private:
    /// The unknowns' part of such rows as are kept, and the right sides'.
    Array left(const Array& rows) const;
    Array right(const Array& rows) const;
    Array condensed(const Array& rows) const { return condense(left(rows), right(rows)); }

    /// Rows [a | b], in double precision, that pose the same problem as all those that were taken.
    Array kept_;
    Index unknowns_ = 0;
    Index rows_ = 0;
    Type type_ = Type::f32;
};

}  // namespace kiln::ops
