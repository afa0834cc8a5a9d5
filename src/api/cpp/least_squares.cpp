#include <kiln/least_squares.h>

#include "api/cpp/call.hpp"

namespace kiln {
namespace {

constexpr const char* className = "kiln::LeastSquares";

}  // namespace

LeastSquares::LeastSquares() : handle_(api::query(className, kiln_create_least_squares)) {}
LeastSquares::LeastSquares(const af::array& factor, dim_t unknowns, dim_t rows, af::dtype type)
    : handle_(api::query(className, kiln_restore_least_squares, factor, unknowns, rows, type)) {}
LeastSquares::LeastSquares(const LeastSquares& other) : LeastSquares() { merge(other); }

LeastSquares& LeastSquares::operator=(const LeastSquares& other) {
    LeastSquares copy(other);
    std::swap(handle_, copy.handle_);
    return *this;
}

LeastSquares::~LeastSquares() { kiln_release_least_squares(handle_); }

void LeastSquares::add(const af::array& a, const af::array& b) {
    api::check("kiln::LeastSquares::add", kiln_least_squares_add(handle_, api::toC(a), api::toC(b)));
}

void LeastSquares::merge(const LeastSquares& other) {
    api::check("kiln::LeastSquares::merge", kiln_least_squares_merge(handle_, other.handle_));
}

void LeastSquares::solve(af::array& x, af::array& residuals, af::array& rank, double tol) const {
    api::makeThree("kiln::LeastSquares::solve", kiln_least_squares_solve, x, residuals, rank, handle_, tol);
}

af::array LeastSquares::solve(double tol) const {
    af::array x;
    af::array residuals;
    af::array rank;
    solve(x, residuals, rank, tol);
    return x;
}

af::array LeastSquares::factor() const {
    return af::array(api::query("kiln::LeastSquares::factor", kiln_least_squares_factor, handle_));
}

dim_t LeastSquares::unknowns() const { return api::query(className, kiln_least_squares_unknowns, handle_); }
dim_t LeastSquares::rows() const { return api::query(className, kiln_least_squares_rows, handle_); }
af::dtype LeastSquares::type() const { return api::query(className, kiln_least_squares_type, handle_); }

}  // namespace kiln
