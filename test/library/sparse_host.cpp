#include "library/sparse_host.hpp"

#include <algorithm>
#include <random>

namespace kiln::test {
namespace {

std::vector<Entry> entriesOf(const Host& dense) {
    std::vector<Entry> entries;
    for (dim_t i = 0, rows = dense.dims()[0]; i < dense.elements(); ++i) {
        if (dense[i] != Number(0)) entries.push_back({i % rows, i / rows, dense[i]});
    }
    return entries;
}

testing::AssertionResult isSparse(const af::array& actual, af::storage storage, const af::dim4& dims) {
    if (!actual.issparse()) return testing::AssertionFailure() << "is dense";
    if (af::sparseGetStorage(actual) == storage && actual.dims() == dims) return testing::AssertionSuccess();
    return testing::AssertionFailure() << "is " << describe(actual.type(), actual.dims()) << " in "
                                       << nameOf(af::sparseGetStorage(actual));
}

}  // namespace

const char* nameOf(af::storage storage) { return std::array{"dense", "csr", "csc", "coo"}.at(storage); }

af::array SparseHost::upload() const {
    return af::sparse(dims[0], dims[1], values.upload(), rowIndices.upload(), columnIndices.upload(),
                      storage);
}

SparseHost fromEntries(af::dtype type, const af::dim4& dims, std::vector<Entry> entries,
                       af::storage storage) {
    if (storage == AF_STORAGE_CSR) std::ranges::stable_sort(entries, {}, &Entry::row);
    if (storage == AF_STORAGE_CSC) std::ranges::stable_sort(entries, {}, &Entry::column);
    const auto listOf = [&](af::dtype listType, auto member) {
        return Host::generate(listType, std::ssize(entries), [&](dim_t i) { return entries[i].*member; });
    };
    const auto offsetsOf = [&](dim_t lines, dim_t Entry::*member) {
        return Host::generate(s32, lines + 1, [&](dim_t line) {
            return std::ranges::lower_bound(entries, line, {}, member) - entries.begin();
        });
    };
    return {dims, storage, listOf(type, &Entry::value),
            storage == AF_STORAGE_CSR ? offsetsOf(dims[0], &Entry::row) : listOf(s32, &Entry::row),
            storage == AF_STORAGE_CSC ? offsetsOf(dims[1], &Entry::column) : listOf(s32, &Entry::column)};
}

SparseHost orderly(const Host& dense, af::storage storage) {
    return fromEntries(dense.type(), dense.dims(), entriesOf(dense), storage);
}

SparseHost disorderly(const Host& dense, af::storage storage) {
    std::vector<Entry> entries = entriesOf(dense);
    for (std::size_t i = 0, count = entries.size(); i < count; i += 2) {
        const Entry whole = entries[i];
        entries[i].value -= 3;
        entries.push_back({whole.row, whole.column, 1});
        entries.push_back({whole.row, whole.column, 2});
    }
    std::ranges::shuffle(entries, std::mt19937(1));
    return fromEntries(dense.type(), dense.dims(), entries, storage);
}

Host mostlyZero(af::dtype type, const af::dim4& dims, std::uint64_t seed) {
    const Host lots = Host::randomWhole(s32, dims, seed + 1000, 0, 2);
    return masked(Host::randomWhole(type, dims, seed), [&](dim_t row, dim_t column) {
        const bool isInEmptyLine = row == 1 || column == 2 || (row > 4 && row == dims[0] - 1);
        return !isInEmptyLine && lots(row, column) == Number(0);
    });
}

testing::AssertionResult hasEntries(const af::array& actual, const SparseHost& expected,
                                    const Tolerance& tolerance) {
    if (auto result = isSparse(actual, expected.storage, expected.dims); !result) return result;
    if (auto result = matches(af::sparseGetRowIdx(actual), expected.rowIndices); !result) {
        return result << "\n  in the row indices";
    }
    if (auto result = matches(af::sparseGetColIdx(actual), expected.columnIndices); !result) {
        return result << "\n  in the column indices";
    }
    return matches(af::sparseGetValues(actual), expected.values, tolerance);
}

testing::AssertionResult standsFor(const af::array& actual, af::storage storage, const Host& dense) {
    if (auto result = isSparse(actual, storage, dense.dims()); !result) return result;
    return matches(af::dense(actual), dense);
}

}  // namespace kiln::test
