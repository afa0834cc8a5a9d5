// Least squares on more rows than memory holds. See docs/scale.md.
#pragma once

#include <af/array.h>
#include <af/defines.h>

/// Release each one once, with kiln_release_least_squares.
typedef void* kiln_least_squares;

KILN_BEGIN_C

/// See kiln::LeastSquares.
AFAPI af_err kiln_create_least_squares(kiln_least_squares* out);
AFAPI af_err kiln_restore_least_squares(kiln_least_squares* out, af_array factor, dim_t unknowns, dim_t rows,
                                        af_dtype type);
AFAPI af_err kiln_release_least_squares(kiln_least_squares problem);
AFAPI af_err kiln_least_squares_add(kiln_least_squares problem, af_array a, af_array b);
AFAPI af_err kiln_least_squares_merge(kiln_least_squares problem, kiln_least_squares other);
AFAPI af_err kiln_least_squares_solve(af_array* x, af_array* residuals, af_array* rank,
                                      kiln_least_squares problem, double tol);
AFAPI af_err kiln_least_squares_factor(af_array* out, kiln_least_squares problem);
AFAPI af_err kiln_least_squares_unknowns(dim_t* out, kiln_least_squares problem);
AFAPI af_err kiln_least_squares_rows(dim_t* out, kiln_least_squares problem);
AFAPI af_err kiln_least_squares_type(af_dtype* out, kiln_least_squares problem);

KILN_END_C

#ifdef __cplusplus
namespace kiln {

/// The problem of kiln::lstsq, which takes the rows of `a` and `b` in chunks. For N unknowns it keeps at most
/// 2 N + 2 rows: a triangular factor, and a few rows that wait to be folded into it. They stay on the device
/// of the first chunk, in double precision.
///
/// It is a value, as an array is: copies are cheap and independent. A call that throws changes nothing.
class AFAPI LeastSquares {
public:
    /// Has no rows.
    LeastSquares();
    /// Restores one from what its `factor`, `unknowns`, `rows` and `type` gave.
    LeastSquares(const af::array& factor, dim_t unknowns, dim_t rows, af::dtype type);

    LeastSquares(const LeastSquares& other);
    LeastSquares& operator=(const LeastSquares& other);
    ~LeastSquares();

    /// Takes any number of rows. The first chunk settles the type, the columns of `a` and `b`, and the batch.
    /// One with no rows is ignored.
    void add(const af::array& a, const af::array& b);
    /// Takes all the rows that `other` has taken. It may be on any device of any backend.
    void merge(const LeastSquares& other);

    /// What kiln::lstsq gives for all the rows so far; more may follow. The default `tol` counts at most 2^24
    /// rows, so that ever more of them do not make it ever coarser.
    void solve(af::array& x, af::array& residuals, af::array& rank, double tol = -1) const;
    /// The `x` alone.
    af::array solve(double tol = -1) const;

    /// With a = Q R, the N + 1 rows [R | Q^H b] over [0 | d], as f64 or c64. Where `a` has full rank, d holds
    /// the `residuals`. Fewer than N rows have no such R, and come out as they are, [a | b].
    af::array factor() const;
    /// N; 0 before the first chunk.
    dim_t unknowns() const;
    /// How many it has taken.
    dim_t rows() const;
    /// Of the chunks; f32 before the first.
    af::dtype type() const;
    kiln_least_squares get() const { return handle_; }

private:
    kiln_least_squares handle_;
};

}  // namespace kiln
#endif
