// The sorts of af/algorithm.h
#include "ops/sort.hpp"

#include "api/c/call.hpp"

using namespace kiln;
using namespace kiln::api;

af_err af_sort(af_array* out, af_array in, unsigned dim, bool isAscending) {
    return PRODUCE(out,
                   ops::sort(ARRAY(in), dim, isAscending ? ops::Order::ascending : ops::Order::descending));
}
