// A sparse matrix is three dense arrays. This builds, checks and converts them.
#pragma once

#include "ops/common.hpp"

namespace kiln::ops {

/// In the order of af_storage.
enum class Format { csr = 1, csc, coo };

/// Its indices are in range. The arrays are columns, and all that are not empty are on one device.
struct Sparse {
    Format format;
    Dims dims;
    Array values;
    /// s32. The rows of CSR, and the columns of CSC, are offsets.
    Array rows;
    Array columns;
    /// Some place has several entries, which add up.
    bool hasRepeats = false;

    Type type() const { return values.type(); }
    /// Null if all three are empty.
    core::Device* device() const { return rows.isEmpty() ? columns.device() : rows.device(); }
    Sparse withValues(Array others) const {
        return {format, dims, std::move(others), rows, columns, hasRepeats};
    }
    /// Applies a function of an array to all three.
    Sparse map(const auto& function) const {
        return {format, dims, function(values), function(rows), function(columns), hasRepeats};
    }
};

/// Checks everything. Waits.
Sparse makeSparse(Format format, const Dims& dims, Array values, Array rows, Array columns);
/// The same from host memory, or from device memory that it then takes over.
Sparse makeSparse(Format format, const Dims& dims, Type type, Index entries, const void* values,
                  const int* rows, const int* columns, core::Transfer transfer);

Sparse toSparse(const Array& dense, Format format);
/// Gives one entry for each place. Unless it is `in` itself, they are by rows for CSR and otherwise by
/// columns.
Sparse convert(const Sparse& in, Format format);
Sparse cast(const Sparse& in, Type type);
/// Of CSR it is CSC, and the reverse.
Sparse transpose(const Sparse& in, bool conjugate);

/// Each entry's row, for axis 0, or its column, as s32.
Array coordinatesOf(const Sparse& in, int axis);

/// The entries of a matrix, each with the number of its place: by rows for CSR, and otherwise by columns.
struct Entries {
    /// u32 if that holds all places, else u64.
    Array places;
    Array values;
};

/// In their own order, with places that are numbered for `format`.
Entries entriesOf(const Sparse& in, Format format);
/// Ascending, with those at one place added up.
Entries merged(const Entries& entries);
/// From entries that are merged.
Sparse assemble(Format format, const Dims& dims, const Entries& entries, core::Device& device);

/// That of the arrays, or the active one if they are all empty.
core::Device& deviceOf(const Sparse& in);
Array toDense(const Sparse& in);

}  // namespace kiln::ops
