// The functions that put elements in order, or rely on it: sorts, sets, ranks, groups and searches.
#include "ops/sort.hpp"

#include "api/c/call.hpp"
#include "ops/group.hpp"
#include "ops/rank.hpp"
#include "ops/search.hpp"
#include "ops/sets.hpp"

using namespace kiln;
using namespace kiln::api;

namespace {

ops::Order orderOf(bool isAscending) { return isAscending ? ops::Order::ascending : ops::Order::descending; }

/// Every order is stable, asked or not.
ops::Order orderOf(af_topk_function order) {
    const int direction = order & ~AF_TOPK_STABLE;
    if (direction != AF_TOPK_DEFAULT && direction != AF_TOPK_MIN && direction != AF_TOPK_MAX)
        fail(Status::argument, "order is ", static_cast<int>(order), ", which is no af_topk_function");
    return orderOf(direction == AF_TOPK_MIN);
}

ops::Aggregate aggregateOf(kiln_group_op op) {
    switch (op) {
        case KILN_GROUP_SUM: return ops::Aggregate::sum;
        case KILN_GROUP_MIN: return ops::Aggregate::min;
        case KILN_GROUP_MAX: return ops::Aggregate::max;
        case KILN_GROUP_COUNT: return ops::Aggregate::count;
        case KILN_GROUP_MEAN: return ops::Aggregate::mean;
    }
    fail(Status::argument, "op is ", static_cast<int>(op), ", which is no kiln_group_op");
}

}  // namespace

af_err af_sort(af_array* out, af_array in, unsigned dim, bool isAscending) {
    return PRODUCE(out, ops::sort(ARRAY(in), dim, orderOf(isAscending)));
}

af_err af_sort_index(af_array* out, af_array* indices, af_array in, unsigned dim, bool isAscending) {
    return PRODUCE_BOTH(out, indices, ops::sortWithPositions(ARRAY(in), dim, orderOf(isAscending)));
}

af_err af_sort_by_key(af_array* out_keys, af_array* out_values, af_array keys, af_array values, unsigned dim,
                      bool isAscending) {
    return PRODUCE_BOTH(out_keys, out_values,
                        ops::sortByKey(ARRAY(keys), ARRAY(values), dim, orderOf(isAscending)));
}

af_err af_set_unique(af_array* out, af_array in, bool is_sorted) {
    return PRODUCE(out, ops::setUnique(ARRAY(in), is_sorted));
}

af_err af_set_union(af_array* out, af_array first, af_array second, bool /*is_unique*/) {
    return PRODUCE(out, ops::setUnion(ARRAY(first), ARRAY(second)));
}

af_err af_set_intersect(af_array* out, af_array first, af_array second, bool is_unique) {
    return PRODUCE(out, ops::setIntersect(ARRAY(first), ARRAY(second), is_unique));
}

af_err af_topk(af_array* values, af_array* indices, af_array in, int k, int dim, af_topk_function order) {
    return PRODUCE_BOTH(values, indices, ops::topK(ARRAY(in), k, dim, orderOf(order)));
}

af_err af_median(af_array* out, af_array in, dim_t dim) { return PRODUCE(out, ops::median(ARRAY(in), dim)); }

af_err af_median_all(double* real, double* imag, af_array in) {
    return PRODUCE_NUMBER(ops::medianOfAll(ARRAY(in)));
}

af_err kiln_group_by(af_array* keys_out, af_array* vals_out, af_array keys, af_array vals, kiln_group_op op,
                     int dim) {
    return PRODUCE_BOTH(keys_out, vals_out, ops::groupBy(aggregateOf(op), ARRAY(keys), ARRAY(vals), dim));
}

af_err kiln_search_sorted(af_array* out, af_array sorted, af_array values, bool right) {
    return PRODUCE(
        out, ops::searchSorted(ARRAY(sorted), ARRAY(values), right ? ops::Side::right : ops::Side::left));
}
