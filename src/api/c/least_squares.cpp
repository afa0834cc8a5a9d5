#include <kiln/least_squares.h>

#include "api/c/call.hpp"
#include "ops/running_fit.hpp"

using namespace kiln;
using namespace kiln::api;
using ops::RunningFit;

#define PROBLEM(handle) (*static_cast<RunningFit*>(REQUIRED(handle)))

af_err kiln_create_least_squares(kiln_least_squares* out) { return PRODUCE(out, new RunningFit); }
af_err kiln_restore_least_squares(kiln_least_squares* out, af_array factor, dim_t unknowns, dim_t rows,
                                  af_dtype type) {
    return PRODUCE(out, new RunningFit(ARRAY(factor), unknowns, rows, typeOf(type)));
}
af_err kiln_release_least_squares(kiln_least_squares problem) {
    return GUARD(delete static_cast<RunningFit*>(problem));
}

af_err kiln_least_squares_add(kiln_least_squares problem, af_array a, af_array b) {
    return GUARD(PROBLEM(problem).add(ARRAY(a), ARRAY(b)));
}
af_err kiln_least_squares_merge(kiln_least_squares problem, kiln_least_squares other) {
    return GUARD(PROBLEM(problem).merge(PROBLEM(other)));
}

af_err kiln_least_squares_solve(af_array* x, af_array* residuals, af_array* rank, kiln_least_squares problem,
                                double tol) {
    return PRODUCE_THREE(x, residuals, rank, PROBLEM(problem).solve(tol));
}
af_err kiln_least_squares_factor(af_array* out, kiln_least_squares problem) {
    return PRODUCE(out, PROBLEM(problem).factor());
}
af_err kiln_least_squares_unknowns(dim_t* out, kiln_least_squares problem) {
    return PRODUCE(out, PROBLEM(problem).unknowns());
}
af_err kiln_least_squares_rows(dim_t* out, kiln_least_squares problem) {
    return PRODUCE(out, PROBLEM(problem).rows());
}
af_err kiln_least_squares_type(af_dtype* out, kiln_least_squares problem) {
    return PRODUCE(out, PROBLEM(problem).type());
}
