// af/arith.h
#include "api/c/call.hpp"
#include "api/elementwise.hpp"

using namespace kiln;
using namespace kiln::api;

namespace {

af_err apply(const char* name, Unary function, af_array* out, af_array in) {
    return produce(name, out, "out", [&] { return function(ARRAY(in)); });
}

af_err apply(const char* name, Binary function, af_array* out, af_array lhs, af_array rhs, bool batch) {
    return produce(name, out, "out",
                   [&] { return applyBinary(function, HANDLE(lhs), HANDLE(rhs), ops::Broadcast{batch}); });
}

}  // namespace

#define UNARY(name, cppName, function) \
    af_err name(af_array* out, af_array in) { return apply(__func__, function, out, in); }
#define MATHS(name) UNARY(af_##name, name, unary<Op::name>)
#define BINARY(name, cppName, function)                                  \
    af_err name(af_array* out, af_array lhs, af_array rhs, bool batch) { \
        return apply(__func__, function, out, lhs, rhs, batch);          \
    }

KILN_MATHS(MATHS)
KILN_UNARY_FUNCTIONS(UNARY)
UNARY(af_not, operator!, unary<Op::isZero>)
UNARY(af_bitnot, operator~, unary<Op::bitNot>)
KILN_BINARY_FUNCTIONS(BINARY)
KILN_BINARY_OPERATORS(BINARY)

af_err af_clamp(af_array* out, af_array in, af_array lo, af_array hi, bool batch) {
    return PRODUCE(out, ops::clamp(ARRAY(in), ARRAY(lo), ARRAY(hi), ops::Broadcast{batch}));
}

af_err af_cast(af_array* out, af_array in, af_dtype type) {
    return PRODUCE(out,
                   HANDLE(in).transformed([&](const auto& value) { return ops::cast(value, typeOf(type)); }));
}
