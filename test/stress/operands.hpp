// What the calls of the catalogue are given, and how what they make of it is compared.
#pragma once

#include <vector>

#include "support/support.hpp"

namespace kiln::test {

/// Of one shape and type. A call makes whatever else it needs from them, and may write to `a`.
struct Operands {
    af::array a;
    af::array b;
};

/// Whole numbers above 0, with a diagonal so heavy that every factorization succeeds.
Host wellConditioned(af::dtype type, dim_t order);

/// A way in which a square matrix can be held. `make` gives it as `a`, and its transpose as `b`.
struct Form {
    const char* name;
    Operands (*make)(const Host& matrix);
};

extern const Form storedForm;
/// `a` reads a pending vector through two maps, and `b` reads `a`.
extern const Form pendingForm;
/// Strided views, which are the last owners of their buffers.
extern const Form steppedForm;
/// The last two, and other views and pending expressions.
std::vector<Form> everyLazyForm();

/// Stands for a user's operator.
inline af::array larger(const af::array& left, const af::array& right) { return af::max(left, right); }

using Results = std::vector<af::array>;
/// All that a call has given, and then its operands.
using Outcome = std::vector<Host>;

Outcome outcomeOf(Results results, const Operands& in);
/// Allows for sums in another order.
testing::AssertionResult sameOutcome(const Outcome& actual, const Outcome& expected);

}  // namespace kiln::test
