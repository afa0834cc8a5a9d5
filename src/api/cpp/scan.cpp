// The scans and differences of af/algorithm.h
#include "api/cpp/call.hpp"

using namespace kiln::api;

namespace af {

array accum(const array& in, int dim) { return MAKE(af_accum, in, dim); }

array scan(const array& in, int dim, binaryOp op, bool inclusive_scan) {
    return MAKE(af_scan, in, dim, op, inclusive_scan);
}

array scanByKey(const array& key, const array& in, int dim, binaryOp op, bool inclusive_scan) {
    return MAKE(af_scan_by_key, key, in, dim, op, inclusive_scan);
}

array where(const array& in) {
    if (gforGet()) {
        CHECKED(fail(Status::runtime, "it cannot run inside gfor, whose rounds could find different counts"));
    }
    return MAKE(af_where, in);
}

array diff1(const array& in, int dim) { return MAKE(af_diff1, in, dim); }
array diff2(const array& in, int dim) { return MAKE(af_diff2, in, dim); }

}  // namespace af
