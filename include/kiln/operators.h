// Scans and reductions by an operator of your own. See docs/extending.md.
//
// The operator takes the results of two neighbouring stretches, the earlier first, and returns theirs
// together, in the same types. It must be associative, but need not commute or have an identity. It is called
// once, on arrays of one element that have no values, and may use any element-wise function.
//
// It may work on a tuple of up to 16 arrays, of up to 128 bytes an element in all, whose extents of 1
// stretch. A `dim` of -1 is the first axis that is longer than 1.
#pragma once

#include <af/array.h>
#include <af/defines.h>

/// Writes a new handle for each member into `results`. It does not own `left` and `right`.
typedef af_err (*kiln_operator)(af_array* results, const af_array* left, const af_array* right,
                                void* context);

KILN_BEGIN_C

/// `in`, `vals` and their outputs have `count` handles each.
AFAPI af_err kiln_scan(af_array* out, const af_array* in, unsigned count, kiln_operator op, void* context,
                       int dim);
AFAPI af_err kiln_reduce(af_array* out, const af_array* in, unsigned count, kiln_operator op, void* context,
                         int dim);
AFAPI af_err kiln_reduce_by_key(af_array* keys_out, af_array* vals_out, af_array keys, const af_array* vals,
                                unsigned count, kiln_operator op, void* context, int dim);

KILN_END_C

#ifdef __cplusplus
#include <functional>
#include <tuple>
#include <vector>

namespace kiln {

typedef std::function<af::array(const af::array& left, const af::array& right)> Operator;
typedef std::vector<af::array> Tuple;
typedef std::function<Tuple(const Tuple& left, const Tuple& right)> TupleOperator;

/// The running result at each element, that one included.
AFAPI af::array scan(const af::array& in, const Operator& op, int dim = -1);
AFAPI Tuple scan(const Tuple& in, const TupleOperator& op, int dim = -1);

/// The last of those. Lines of no elements are an error.
AFAPI af::array reduce(const af::array& in, const Operator& op, int dim = -1);
AFAPI Tuple reduce(const Tuple& in, const TupleOperator& op, int dim = -1);

/// Reduces each run of equal neighbours in `keys`, an integer vector with a key for each slice along `dim`.
/// `keys_out` is a column.
AFAPI void reduceByKey(af::array& keys_out, af::array& vals_out, const af::array& keys, const af::array& vals,
                       const Operator& op, int dim = -1);
AFAPI void reduceByKey(af::array& keys_out, Tuple& vals_out, const af::array& keys, const Tuple& vals,
                       const TupleOperator& op, int dim = -1);

namespace detail {

/// Converts between a Tuple and a std::tuple of `count` arrays.
template <std::size_t count, std::size_t... i>
struct Members : Members<count - 1, count - 1, i...> {};

template <std::size_t... i>
struct Members<0, i...> {
    typedef decltype(std::make_tuple(Tuple()[i]...)) Fixed;

    static Tuple list(const Fixed& fixed) { return Tuple{std::get<i>(fixed)...}; }
    static Fixed fix(const Tuple& members) { return Fixed(members[i]...); }

    template <class Op>
    static TupleOperator onLists(Op& op) {
        return [&op](const Tuple& left, const Tuple& right) { return list(op(fix(left), fix(right))); };
    }
};

template <class... Arrays>
using FixedTuple = typename Members<sizeof...(Arrays)>::Fixed;

}  // namespace detail

// The same on a std::tuple. It holds arrays, or references to them. `op` takes and returns such tuples.

template <class... Arrays, class Op>
detail::FixedTuple<Arrays...> scan(const std::tuple<Arrays...>& in, Op op, int dim = -1) {
    typedef detail::Members<sizeof...(Arrays)> Members;
    return Members::fix(scan(Members::list(in), Members::onLists(op), dim));
}

template <class... Arrays, class Op>
detail::FixedTuple<Arrays...> reduce(const std::tuple<Arrays...>& in, Op op, int dim = -1) {
    typedef detail::Members<sizeof...(Arrays)> Members;
    return Members::fix(reduce(Members::list(in), Members::onLists(op), dim));
}

template <class Out, class... Arrays, class Op>
void reduceByKey(af::array& keys_out, Out&& vals_out, const af::array& keys,
                 const std::tuple<Arrays...>& vals, Op op, int dim = -1) {
    typedef detail::Members<sizeof...(Arrays)> Members;
    Tuple results;
    reduceByKey(keys_out, results, keys, Members::list(vals), Members::onLists(op), dim);
    vals_out = Members::fix(results);
}

}  // namespace kiln
#endif
