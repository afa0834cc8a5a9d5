// How linear algebra reports a matrix that has no answer: every floating-point result for it is NaN.
#pragma once

#include <optional>

#include "ops/reduce.hpp"

namespace kiln::ops {

inline constexpr AxisSet matrixAxes{0b11};

Array isNonFinite(const Array& in);
/// Whether there is a NaN or an infinity along `axes`, as b8. Pending.
Array holdsNonFinite(const Array& in, AxisSet axes = matrixAxes);
/// `in`, with NaN where a b8 array that stretches to it says so. Pending.
Array nanWhere(const Array& flags, const Array& in);

/// Which matrices of a batch have failed. As long as none has, marking costs nothing.
class Failures {
public:
    /// Those that are not finite. They become zeros, since a library might loop on them or hide them. The
    /// caller is about to overwrite `matrices`, which is dense. Waits.
    static Failures screen(Array& matrices);

    /// Those for which an integer or b8 array is not 0. Waits.
    void add(const Array& outcomes);

    /// One b8 for each matrix, if any has failed.
    const std::optional<Array>& flags() const { return flags_; }
    Array marked(const Array& result) const {
        return flags_ && !result.isEmpty() ? nanWhere(*flags_, result) : result;
    }
    void mark(Array& inPlace) const;

private:
    std::optional<Array> flags_;
};

}  // namespace kiln::ops
