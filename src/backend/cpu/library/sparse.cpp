#include "backend/cpu/library/sparse.hpp"

#include <algorithm>

#include "backend/cpu/parallel.hpp"

namespace kiln::cpu {
namespace {

using core::Index;
using core::Matrices;
using core::SparseRows;
using scalar::add;
using scalar::mul;

constexpr Index productsOfTask = 1 << 15;
/// So many columns share each load of an entry.
constexpr int widestGroup = 4;

template <class T, int width>
void multiplyRows(const SparseRows& a, Index first, Index last, const Matrices& b, const Matrices& c) {
    // A lone column has several sums too, so that an addition need not wait for the one before.
    constexpr int chains = widestGroup / width;
    const auto* values = static_cast<const T*>(a.values);
    const T* factors = b.at<T>(0);
    for (Index row = first; row < last; ++row) {
        T sums[chains][width] = {};
        const auto addEntry = [&](T* chain, Index entry) {
            for (int j = 0; j < width; ++j)
                chain[j] = add(chain[j], mul(values[entry], factors[a.indices[entry] + j * b.leading]));
        };
        Index entry = a.offsets[row];
        for (; entry + chains <= a.offsets[row + 1]; entry += chains) {
            for (int k = 0; k < chains; ++k) addEntry(sums[k], entry + k);
        }
        for (; entry < a.offsets[row + 1]; ++entry) addEntry(sums[0], entry);
        for (int j = 0; j < width; ++j) {
            for (int k = 1; k < chains; ++k) sums[0][j] = add(sums[0][j], sums[k][j]);
            c.at<T>(0)[row + j * c.leading] = sums[0][j];
        }
    }
}

template <class T>
void multiplyPlain(const SparseRows& a, const Matrices& b, const Matrices& c) {
    const Index productsOfRow = core::ceilDiv(a.entries, a.rows) * b.columns;
    parallelFor(a.rows, core::ceilDiv(productsOfTask, productsOfRow), [&](Index first, Index last) {
        for (Index j = 0; j < b.columns;) {
            const Index width = j + widestGroup <= b.columns ? widestGroup : 1;
            const auto multiply = width == 1 ? multiplyRows<T, 1> : multiplyRows<T, widestGroup>;
            multiply(a, first, last, b.block(0, j, b.rows, width), c.block(0, j, c.rows, width));
            j += width;
        }
    });
}

/// Any row may add to any element of a column, so only the columns are shared out.
template <class T, bool isConjugate>
void multiplyTransposed(const SparseRows& a, const Matrices& b, const Matrices& c) {
    const auto* values = static_cast<const T*>(a.values);
    parallelFor(b.columns, core::ceilDiv(productsOfTask, a.entries), [&](Index first, Index last) {
        for (Index j = first; j < last; ++j) {
            T* sums = c.at<T>(0) + j * c.leading;
            std::fill_n(sums, c.rows, T{});
            for (Index row = 0; row < a.rows; ++row) {
                const T factor = b.at<T>(0)[row + j * b.leading];
                for (Index entry = a.offsets[row]; entry < a.offsets[row + 1]; ++entry) {
                    T value = values[entry];
                    if constexpr (isConjugate) value = scalar::conj(value);
                    sums[a.indices[entry]] = add(sums[a.indices[entry]], mul(value, factor));
                }
            }
        }
    });
}

}  // namespace

void multiplySparse(core::MatrixForm form, const SparseRows& a, const Matrices& b, const Matrices& c) {
    core::dispatchBlas(a.type, [&]<class T>(T) {
        switch (form) {
            case core::MatrixForm::plain: return multiplyPlain<T>(a, b, c);
            case core::MatrixForm::transposed: return multiplyTransposed<T, false>(a, b, c);
            case core::MatrixForm::adjoint: return multiplyTransposed<T, scalar::isComplex<T>>(a, b, c);
        }
    });
}

}  // namespace kiln::cpu
