// The sorts of af/algorithm.h
#include "api/cpp/call.hpp"

using namespace kiln;
using namespace kiln::api;

namespace af {

array sort(const array& in, unsigned dim, bool isAscending) { return MAKE(af_sort, in, dim, isAscending); }

}  // namespace af
