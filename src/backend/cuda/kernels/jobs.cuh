// The arguments of the kernels that are written by hand. The host fills them in, so it reads this header too.
#pragma once

#include "backend/cuda/kernels/small/matrix.cuh"
#include "core/scalar/filters.hpp"
#include "core/sort_key.hpp"

namespace kiln::cuda {

struct SmallJob {
    struct Batch {
        small::AnyMatrix first;
        scalar::s64 strideBytes;
    };
    Batch operands[5];
    scalar::s64 count;
};

struct RowOrderJob {
    const scalar::s32* swaps;
    scalar::s32* order;
    scalar::s64 steps, rows, count;
};

/// A block has threads along axis 0, and for each of them several along the other axes.
struct ConvolutionJob {
    scalar::Convolution convolution;
    unsigned blocksAlongRows;
};

struct RecurrenceJob {
    const void* feedback;
    void* values;
    scalar::s64 order, length, count;
};

struct RankFilterJob {
    const void* in;
    void* out;
    /// Of the result.
    scalar::s64 rows, columns, elements;
    int windowRows, windowColumns, rank;
    /// The members of the KeyCode.
    scalar::u64 flip, flipIfNegative, rotation;
};

}  // namespace kiln::cuda
