// The functions that put elements in order, or rely on it: sorts, sets, ranks, groups and searches.
#include "api/cpp/call.hpp"
#include "ops/rank.hpp"

using namespace kiln;
using namespace kiln::api;

namespace af {

array sort(const array& in, unsigned dim, bool isAscending) { return MAKE(af_sort, in, dim, isAscending); }

void sort(array& out, array& indices, const array& in, unsigned dim, bool isAscending) {
    makeTwo(__func__, af_sort_index, out, indices, in, dim, isAscending);
}

void sort(array& out_keys, array& out_values, const array& keys, const array& values, unsigned dim,
          bool isAscending) {
    makeTwo(__func__, af_sort_by_key, out_keys, out_values, keys, values, dim, isAscending);
}

array setUnique(const array& in, bool is_sorted) { return MAKE(af_set_unique, in, is_sorted); }

array setUnion(const array& first, const array& second, bool is_unique) {
    return MAKE(af_set_union, first, second, is_unique);
}

array setIntersect(const array& first, const array& second, bool is_unique) {
    return MAKE(af_set_intersect, first, second, is_unique);
}

void topk(array& values, array& indices, const array& in, int k, int dim, topkFunction order) {
    makeTwo(__func__, af_topk, values, indices, in, k, dim, order);
}

array median(const array& in, dim_t dim) { return MAKE(af_median, in, axisOf(in, dim)); }

template <class T>
T median(const array& in) {
    return fromScalar<T>(CHECKED(ops::medianOfAll(valueOf(in))));
}

#define INSTANTIATE(T) template AFAPI T median<T>(const array&);
NUMBER_TYPES(INSTANTIATE)

}  // namespace af

void kiln::groupBy(af::array& keys_out, af::array& vals_out, const af::array& keys, const af::array& vals,
                   kiln_group_op op, int dim) {
    makeTwo("kiln::groupBy", kiln_group_by, keys_out, vals_out, keys, vals, op, axisOf(vals, dim));
}

af::array kiln::searchSorted(const af::array& sorted, const af::array& values, bool right) {
    return af::array(query("kiln::searchSorted", kiln_search_sorted, sorted, values, right));
}
