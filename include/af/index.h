// Reading and writing parts of arrays.
#pragma once

#include <af/defines.h>
#include <af/seq.h>

/// What to pick from one axis. Kiln supports sequences that are not batched.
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
AFAPI af_err af_index_gen(af_array* out, af_array in, dim_t ndims, const af_index_t* indices);

/// Writes in place if `*out` is `lhs`; otherwise `*out` is a new array and `lhs` is unchanged.
/// A single sequence runs over all elements in order.
AFAPI af_err af_assign_seq(af_array* out, af_array lhs, unsigned ndims, const af_seq* indices, af_array rhs);
AFAPI af_err af_assign_gen(af_array* out, af_array lhs, dim_t ndims, const af_index_t* indices, af_array rhs);

/// Four indices, each the whole axis.
AFAPI af_err af_create_indexers(af_index_t** indexers);
AFAPI af_err af_set_array_indexer(af_index_t* indexer, af_array idx, dim_t dim);
AFAPI af_err af_set_seq_indexer(af_index_t* indexer, const af_seq* idx, dim_t dim, bool is_batch);
AFAPI af_err af_set_seq_param_indexer(af_index_t* indexer, double begin, double end, double step, dim_t dim,
                                      bool is_batch);
AFAPI af_err af_release_indexers(af_index_t* indexers);

KILN_END_C

#ifdef __cplusplus
namespace af {

/// What `array::operator()` takes: a position or a sequence.
class AFAPI index {
public:
    /// The whole axis.
    index();
    index(int idx);
    index(const seq& s0);
    index(const af_seq& s0);
    /// Not supported: throws.
    index(const array& idx0);

    index(const index& idx0);
    index(index&& idx0) noexcept;
    index& operator=(const index& idx0);
    index& operator=(index&& idx0) noexcept;
    ~index();  // NOLINT(performance-trivially-destructible): exported, as in ArrayFire

    bool isspan() const;
    const af_index_t& get() const;

private:
    af_index_t impl;
};

/// `dst(idx0, idx1, idx2, idx3) = src`.
AFAPI void copy(array& dst, const array& src, const index& idx0, const index& idx1 = span,
                const index& idx2 = span, const index& idx3 = span);

}  // namespace af
#endif
