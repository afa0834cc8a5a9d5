// The reductions of af/algorithm.h
#include "api/cpp/call.hpp"
#include "ops/counts.hpp"
#include "ops/reduce.hpp"

using namespace kiln;
using namespace kiln::api;
using ops::Reduction;

namespace af {
namespace {

// The whole-array forms do not go through C, whose doubles cannot hold every 64-bit integer.

[[gnu::noinline]] Scalar reduceToScalar(const char* name, Reduction reduction, const array& in,
                                        ops::NanValue nanValue, Type wanted) {
    return checked(name, [&] {
        const Scalar result = ops::reduceToScalar(reduction, valueOf(in), nanValue);
        if (ops::isCount(reduction, valueOf(in).type())) ops::checkCountFits(result, wanted);
        return result;
    });
}

template <class T>
T reduceAll(const char* name, Reduction reduction, const array& in, ops::NanValue nanValue = {}) {
    if constexpr (std::is_same_v<T, array>) {
        return computed(name, [&] { return ops::reduceAll(reduction, valueOf(in), nanValue); });
    } else {
        // A bool says whether there are any, however many.
        const Type wanted = std::is_same_v<T, bool> ? Type::u64 : static_cast<Type>(dtypeOf<T>);
        return fromScalar<T>(reduceToScalar(name, reduction, in, nanValue, wanted));
    }
}

[[gnu::noinline]] Scalar findExtremum(const char* name, Reduction reduction, const void* val, unsigned* idx,
                                      const array& in) {
    return checked(name, [&] {
        required(val, "val");
        required(idx, "idx");
        const ops::Extremum found = ops::findExtremumOfAll(reduction, valueOf(in));
        const Scalar value = ops::firstElement(found.value);
        *idx = ops::firstElement(found.position).as<unsigned>();
        return value;
    });
}

}  // namespace

int array::nonzeros() const { return reduceAll<int>(__func__, Reduction::count, *this); }

#define REDUCTION(name, cName)                                                                          \
    array name(const array& in, int dim) { return MAKE(cName, in, axisOf(in, dim)); }                   \
    void name##ByKey(array& keys_out, array& vals_out, const array& keys, const array& vals, int dim) { \
        makeTwo(__func__, cName##_by_key, keys_out, vals_out, keys, vals, axisOf(vals, dim));           \
    }                                                                                                   \
    template <class T>                                                                                  \
    T name(const array& in) {                                                                           \
        return reduceAll<T>(#name, Reduction::name, in);                                                \
    }
REDUCTION(sum, af_sum)
REDUCTION(product, af_product)
REDUCTION(min, af_min)
REDUCTION(max, af_max)
REDUCTION(count, af_count)
REDUCTION(allTrue, af_all_true)
REDUCTION(anyTrue, af_any_true)

#define NAN_REDUCTION(name)                                                                           \
    array name(const array& in, int dim, double nanval) {                                             \
        return MAKE(af_##name##_nan, in, axisOf(in, dim), nanval);                                    \
    }                                                                                                 \
    void name##ByKey(array& keys_out, array& vals_out, const array& keys, const array& vals, int dim, \
                     double nanval) {                                                                 \
        makeTwo(__func__, af_##name##_by_key_nan, keys_out, vals_out, keys, vals, axisOf(vals, dim),  \
                nanval);                                                                              \
    }                                                                                                 \
    template <class T>                                                                                \
    T name(const array& in, double nanval) {                                                          \
        return reduceAll<T>(#name, Reduction::name, in, nanval);                                      \
    }
NAN_REDUCTION(sum)
NAN_REDUCTION(product)

#define EXTREMUM(name)                                                           \
    void name(array& val, array& idx, const array& in, int dim) {                \
        makeTwo(__func__, af_i##name, val, idx, in, axisOf(in, dim));            \
    }                                                                            \
    template <class T>                                                           \
    void name(T* val, unsigned* idx, const array& in) {                          \
        const Scalar value = findExtremum(#name, Reduction::name, val, idx, in); \
        *val = fromScalar<T>(value);                                             \
    }
EXTREMUM(min)
EXTREMUM(max)

void max(array& val, array& idx, const array& in, const array& ragged_len, int dim) {
    makeTwo(__func__, af_max_ragged, val, idx, in, ragged_len, axisOf(in, dim));
}

#define INSTANTIATE_WHOLE(T)                           \
    template AFAPI T sum<T>(const array&);             \
    template AFAPI T sum<T>(const array&, double);     \
    template AFAPI T product<T>(const array&);         \
    template AFAPI T product<T>(const array&, double); \
    template AFAPI T min<T>(const array&);             \
    template AFAPI T max<T>(const array&);             \
    template AFAPI T count<T>(const array&);           \
    template AFAPI T allTrue<T>(const array&);         \
    template AFAPI T anyTrue<T>(const array&);
#define INSTANTIATE(T)                                    \
    template AFAPI void min(T*, unsigned*, const array&); \
    template AFAPI void max(T*, unsigned*, const array&); \
    INSTANTIATE_WHOLE(T)
NUMBER_TYPES(INSTANTIATE)
INSTANTIATE_WHOLE(array)

}  // namespace af
