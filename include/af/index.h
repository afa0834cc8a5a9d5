// Reading and writing parts of arrays.
#pragma once

#include <af/defines.h>
#include <af/seq.h>

/// What to pick from one axis: a sequence, an array of positions of any real type and shape, or a b8 mask,
/// which picks where it is true. Several arrays pick their outer product. No position is out of range: on an
/// extent of n, i >= n means n - 1 - i % n, and i < 0 means (-i - 1) % n. `isBatch` marks the sequence of a
/// `gfor`, which means nothing to the C functions.
typedef struct af_index_t {
    union {
        af_array arr;
        af_seq seq;
    } idx;
    bool isSeq;
    bool isBatch;
} af_index_t;

KILN_BEGIN_C

/// One sequence for each of the first `ndims` axes. The result shares the memory of `in`.
AFAPI af_err af_index(af_array* out, af_array in, unsigned ndims, const af_seq* index);
/// One af_index_t for each of the first `ndims` axes.
AFAPI af_err af_index_gen(af_array* out, af_array in, dim_t ndims, const af_index_t* indices);
/// The slices of `in` along `dim` at the positions in the vector `indices`.
AFAPI af_err af_lookup(af_array* out, af_array in, af_array indices, unsigned dim);

/// Writes in place if `*out` is `lhs`; otherwise `*out` is a new array and `lhs` is unchanged.
/// A single index runs over all elements in order. A position that is named twice gets one of its values.
AFAPI af_err af_assign_seq(af_array* out, af_array lhs, unsigned ndims, const af_seq* indices, af_array rhs);
AFAPI af_err af_assign_gen(af_array* out, af_array lhs, dim_t ndims, const af_index_t* indices, af_array rhs);

/// Four indices, each the whole axis.
AFAPI af_err af_create_indexers(af_index_t** indexers);
/// The indexer borrows `idx`.
AFAPI af_err af_set_array_indexer(af_index_t* indexer, af_array idx, dim_t dim);

AFAPI af_err af_set_seq_indexer(af_index_t* indexer, const af_seq* idx, dim_t dim, bool is_batch);
AFAPI af_err af_set_seq_param_indexer(af_index_t* indexer, double begin, double end, double step, dim_t dim,
                                      bool is_batch);

AFAPI af_err af_release_indexers(af_index_t* indexers);

KILN_END_C

#ifdef __cplusplus
#include <type_traits>

namespace af {

/// What `array::operator()` takes: a position, a sequence, an array of positions or a mask.
class AFAPI index {
public:
    /// The whole axis.
    index();
    /// One position. A negative one counts from the end.
    index(int idx);
    /// A position of 64 bits, which would otherwise wrap to an int. Read as signed, so that `end - n` counts
    /// back for a size_t too.
    template <class T, class = typename std::enable_if<std::is_integral<T>::value && sizeof(T) == 8>::type>
    index(T idx) : index(only(static_cast<double>(static_cast<dim_t>(idx)))) {}

    index(const seq& s0);
    index(const af_seq& s0);
    /// See af_index_t. A mask is refused in a `gfor`, whose rounds would pick parts of different sizes.
    index(const array& idx0);

    index(const index& idx0);
    index(index&& idx0) noexcept;
    index& operator=(const index& idx0);
    index& operator=(index&& idx0) noexcept;
    ~index();

    bool isspan() const;
    const af_index_t& get() const;

private:
    static af_seq only(double position) { return af_make_seq(position, position, 1); }

    af_index_t impl;
};

/// The slices of `in` along `dim` at the positions in the vector `idx`. -1 is the first axis longer than 1.
AFAPI array lookup(const array& in, const array& idx, int dim = -1);

/// `dst(idx0, idx1, idx2, idx3) = src`.
AFAPI void copy(array& dst, const array& src, const index& idx0, const index& idx1 = span,
                const index& idx2 = span, const index& idx3 = span);

}  // namespace af
#endif
