#include "backend/cpu/library/triangularize.hpp"

#include <cmath>
#include <vector>

#include "backend/cpu/engine/scratch.hpp"
#include "backend/cpu/parallel.hpp"
#include "core/scalar/reflector.hpp"

#include "backend/cpu/engine/targets.hpp"

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "backend/cpu/library/triangularize.cpp"
#include <hwy/foreach_target.h>
#include <hwy/highway.h>

HWY_BEFORE_NAMESPACE();
namespace kiln::cpu::HWY_NAMESPACE {
namespace {

namespace hn = hwy::HWY_NAMESPACE;
using core::Index;
using core::Matrices;

/// Holds R and a block of rows. A complex column of the block lies as its real parts, then its imaginary
/// ones.
template <class T>
class Triangle {
public:
    /// `kept` is the rows that a slice leaves.
    Triangle(Index unknowns, Index kept, Index columns)
        : unknowns_(unknowns),
          kept_(kept),
          columns_(columns),
          block_(columns * parts * height * sizeof(Real)),
          tops_(kept * columns * parts),
          scales_(columns) {}

    /// `a` and `b` are one slice of one matrix, and `r` is its place in the result.
    void factorize(const Matrices& a, const Matrices& b, const Matrices& r) {
        std::ranges::fill(tops_, 0);
        std::ranges::fill(scales_, scalar::ColumnScale<Real>{});
        for (Index done = 0; done < a.rows; done += height) {
            const Index rows = std::min<Index>(height, a.rows - done);
            for (Index j = 0; j < columns_; ++j)
                load(j, j < unknowns_ ? a.address(0, done, j) : b.address(0, done, j - unknowns_), rows);
            for (Index k = 0; k < unknowns_; ++k)
                rows > height / 2 ? clear<vectors>(k) : clear<vectors / 2>(k);
            if (kept_ > unknowns_) measureLeftovers();
        }
        for (Index j = 0; j < columns_; ++j) {
            auto* out = static_cast<Real*>(r.address(0, 0, j));
            const Real restoring = 1 / scales_[j].factor;
            for (Index i = 0; i < kept_ * parts; ++i) out[i] = top(0, j)[i] * restoring;
        }
    }

private:
    using Real = core::RealOf<T>;
    using Tag = hn::CappedTag<Real, 64 / sizeof(Real)>;
    using Vector = hn::Vec<Tag>;
    static constexpr int parts = scalar::isComplex<T> ? 2 : 1;
    static constexpr int lanes = hn::MaxLanes(Tag{});
    /// Of one part of a column. The column that is being cleared stays in registers.
    static constexpr int vectors = 8 / parts;
    static constexpr int height = vectors * lanes;

    Real* column(Index j) const { return reinterpret_cast<Real*>(block_.data()) + j * parts * height; }
    Real* top(Index k, Index j) { return &tops_[(k + j * kept_) * parts]; }

    void load(Index j, const void* first, Index rows) {
        const auto* HWY_RESTRICT from = static_cast<const Real*>(first);
        Real* HWY_RESTRICT to = column(j);
        if (rows < height) std::fill_n(to, parts * height, 0);
        for (Index i = 0; i < rows; ++i) {
            for (int part = 0; part < parts; ++part) to[part * height + i] = from[i * parts + part];
        }

        const Tag tag;
        Vector largest = hn::Zero(tag);
        for (int i = 0; i < parts * height; i += lanes)
            largest = hn::Max(largest, hn::Abs(hn::Load(tag, to + i)));
        if (const Real shrinkage = scales_[j].admit(hn::GetLane(hn::MaxOfLanes(tag, largest)));
            shrinkage != 1) {
            for (Index i = 0; i < kept_ * parts; ++i) top(0, j)[i] *= shrinkage;
        }
        const Real factor = scales_[j].factor;
        for (int i = 0; i < parts * height; ++i) to[i] *= factor;
    }

    /// The first `count` vectors of each part of a column.
    template <int count>
    struct Held {
        Vector part[parts][count];

        HWY_INLINE explicit Held(const Real* first) {
            for (int p = 0; p < parts; ++p) {
                for (int i = 0; i < count; ++i) part[p][i] = hn::Load(Tag{}, first + p * height + i * lanes);
            }
        }

        HWY_INLINE void store(Real* first) const {
            for (int p = 0; p < parts; ++p) {
                for (int i = 0; i < count; ++i) hn::Store(part[p][i], Tag{}, first + p * height + i * lanes);
            }
        }

        /// One part of the product of this column's adjoint and another.
        HWY_INLINE Real productWith(const Held& other, int p) const {
            Vector sum = hn::Zero(Tag{});
            for (int i = 0; i < count; ++i) {
                sum = hn::MulAdd(part[0][i], other.part[p][i], sum);
                if constexpr (parts == 2) {
                    sum = p == 0 ? hn::MulAdd(part[1][i], other.part[1][i], sum)
                                 : hn::NegMulAdd(part[1][i], other.part[0][i], sum);
                }
            }
            return hn::GetLane(hn::SumOfLanes(Tag{}, sum));
        }

        HWY_INLINE void subtract(const Real (&multiple)[parts], const Held& other) {
            for (int i = 0; i < count; ++i) {
                for (int p = 0; p < parts; ++p)
                    part[p][i] = hn::NegMulAdd(hn::Set(Tag{}, multiple[0]), other.part[p][i], part[p][i]);
                if constexpr (parts == 2) {
                    part[0][i] = hn::MulAdd(hn::Set(Tag{}, multiple[1]), other.part[1][i], part[0][i]);
                    part[1][i] = hn::NegMulAdd(hn::Set(Tag{}, multiple[1]), other.part[0][i], part[1][i]);
                }
            }
        }
    };

    template <int count>
    void clear(Index k) {
        const Held<count> cleared(column(k));
        const auto reflector = scalar::Reflector<Real>::of(*top(k, k), cleared.productWith(cleared, 0));
        *top(k, k) = reflector.image;
        // In locals, since a store to the block might otherwise change them.
        const Index topStride = kept_ * parts;
        const Real* const end = column(columns_);
        Real* head = top(k, k);
        for (Real* next = column(k + 1); next != end; next += parts * height) {
            head += topStride;
            Held<count> other(next);
            Real multiple[parts];
            for (int p = 0; p < parts; ++p)
                multiple[p] = reflector.reflect(head[p], cleared.productWith(other, p));
            other.subtract(multiple, cleared);
            other.store(next);
        }
    }

    void measureLeftovers() {
        for (Index j = unknowns_; j < columns_; ++j) {
            const Held<vectors> left(column(j));
            Real& length = *top(unknowns_, j);
            length = std::sqrt(length * length + left.productWith(left, 0));
        }
    }

    Index unknowns_;
    Index kept_;
    Index columns_;
    Scratch block_;
    std::vector<Real> tops_;
    std::vector<scalar::ColumnScale<Real>> scales_;
};

}  // namespace

/// The slices from `first` up to `last`, counted through all the matrices.
void factorizeSlices(const Matrices& a, const Matrices& b, Index sliceRows, const Matrices& r, Index first,
                     Index last) {
    const Index slices = core::ceilDiv(a.rows, sliceRows);
    const Index kept = r.rows / slices;
    core::dispatchBlas(a.type, [&]<class T>(T) {
        Triangle<T> triangle(a.columns, kept, r.columns);
        for (Index number = first; number < last; ++number) {
            const Index slice = number % slices;
            const auto part = [&](const Matrices& all, Index rows) {
                return Matrices{all.type, all.address(number / slices, slice * rows),
                                std::min(rows, all.rows - slice * rows), all.columns, all.leading};
            };
            triangle.factorize(part(a, sliceRows), part(b, sliceRows), part(r, kept));
        }
    });
}

}  // namespace kiln::cpu::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace kiln::cpu {

using core::Index;
using core::Matrices;

HWY_EXPORT(factorizeSlices);

// The slices depend on the shape alone, so the bits do not depend on the number of threads.
Index rowsOfSlice(Index unknowns, Index sides) {
    // Beyond this, LAPACK's blocked method makes better use of the caches and the cores.
    constexpr Index mostColumns = 256;
    constexpr Index fewestRows = 1024;
    return unknowns + sides <= mostColumns ? core::roundUp(8 * unknowns, fewestRows) : 0;
}

void triangularizeSlices(const Matrices& a, const Matrices& b, Index sliceRows, const Matrices& r) {
    constexpr Index stepsOfTask = 1 << 19;
    const Index stepsOfSlice = (sliceRows + 64) * (a.columns + 8) * r.columns;
    parallelFor(a.count * core::ceilDiv(a.rows, sliceRows), core::ceilDiv(stepsOfTask, stepsOfSlice),
                [&](Index first, Index last) {
                    HWY_DYNAMIC_DISPATCH(factorizeSlices)(a, b, sliceRows, r, first, last);
                });
}

}  // namespace kiln::cpu
#endif
