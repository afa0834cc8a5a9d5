// Sparse matrices on the host.
#pragma once

#include "library/matrices.hpp"

namespace kiln::test {

inline constexpr std::array sparseStorages{AF_STORAGE_CSR, AF_STORAGE_CSC, AF_STORAGE_COO};

const char* nameOf(af::storage storage);

struct Entry {
    dim_t row;
    dim_t column;
    Number value;
};

struct SparseHost {
    af::dim4 dims;
    af::storage storage;
    Host values;
    Host rowIndices;
    Host columnIndices;

    af::array upload() const;
};

/// Moves the entries only as far as it takes to group them by row for CSR, or by column for CSC.
SparseHost fromEntries(af::dtype type, const af::dim4& dims, std::vector<Entry> entries, af::storage storage);
/// The elements that are not zero, in the order that af::sparse gives them.
SparseHost orderly(const Host& dense, af::storage storage);
/// The same matrix in no order, with some elements split into several entries.
SparseHost disorderly(const Host& dense, af::storage storage);

/// Whole numbers, two thirds of them zero, as are all in row 1, in column 2 and in the last of many rows.
Host mostlyZero(af::dtype type, const af::dim4& dims, std::uint64_t seed);

/// `actual` is sparse, with this very shape, storage, and list of entries.
testing::AssertionResult hasEntries(const af::array& actual, const SparseHost& expected,
                                    const Tolerance& tolerance = {});
/// `actual` is sparse in `storage`, and its entries add up to `dense`.
testing::AssertionResult standsFor(const af::array& actual, af::storage storage, const Host& dense);

}  // namespace kiln::test
