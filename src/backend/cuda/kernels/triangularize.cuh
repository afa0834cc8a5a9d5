// Library::triangularize. A team takes a slice, and each of its threads a column: 256 bytes of it at a time,
// in registers. So no sum crosses threads, and a step shares only the column that it clears.
#pragma once

#include "backend/cuda/kernels/jobs.cuh"
#include "backend/cuda/kernels/program.cuh"

namespace kiln::cuda {

template <class T>
class Column {
public:
    using Real = small::Real<T>;
    static constexpr int height = TriangleJob::columnBytes / sizeof(T);

    __device__ Column(T* top, int kept) : top_(top), kept_(kept) {
        for (int k = 0; k < kept_; ++k) top_[k] = T{};
    }

    /// Takes the next `count` rows, or none if that is below 1. The rest of the block is zeros.
    __device__ __forceinline__ void load(const T* first, scalar::s64 count) {
        if (count >= height && scalar::bitCast<scalar::u64>(first) % 16 == 0) {
            block_ = loadContiguous<height, 16>(first);
        } else {
            forEachLane<height>([&](int i) { block_.lane[i] = i < count ? first[i] : T{}; });
        }
        Real largest = 0;
        forEachLane<height>([&](int i) {
            const T value = block_.lane[i];
            largest = ::fmax(largest, ::fmax(::fabs(small::realPart(value)), ::fabs(small::imagPart(value))));
        });
        if (const Real shrinkage = scale_.admit(largest); shrinkage != 1) {
            for (int k = 0; k < kept_; ++k) top_[k] = times(top_[k], shrinkage);
        }
        forEachLane<height>([&](int i) { block_.lane[i] = times(block_.lane[i], scale_.factor); });
    }

    /// Clears column k of the block. Every thread of the thread block calls it; `own` is this one's column.
    __device__ __forceinline__ void step(int k, int own, TriangleJob::Post<T>& post) {
        if (own == k) storeContiguous<16>(post.column, block_);
        __syncthreads();
        Pack<T, height> cleared;
        T head{};
        T product{};
        if (own >= k) {
            head = top_[k];
            cleared = loadContiguous<height, 16>(post.column);
            product = productWith(cleared);
        }
        if (own == k) {
            post.reflector = scalar::Reflector<Real>::of(small::realPart(head), small::realPart(product));
            top_[k] = small::number<T>(post.reflector.image);
        }
        __syncthreads();
        if (own <= k) return;
        const T multiple = reflect(post.reflector, head, product);
        top_[k] = head;
        forEachLane<height>([&](int i) {
            block_.lane[i] = scalar::sub(block_.lane[i], scalar::mul(multiple, cleared.lane[i]));
        });
    }

    /// Takes what the steps have left of the block into the last of the rows that are kept.
    __device__ __forceinline__ void measureLeftover() {
        const Real length = small::realPart(top_[kept_ - 1]);
        top_[kept_ - 1] =
            small::number<T>(scalar::sqrt(length * length + small::realPart(productWith(block_))));
    }

    __device__ void store(T* first) const {
        const Real restoring = 1 / scale_.factor;
        for (int k = 0; k < kept_; ++k) first[k] = times(top_[k], restoring);
    }

private:
    __device__ static T times(T value, Real factor) {
        using small::operator*;
        return value * factor;
    }

    __device__ static T reflect(scalar::Reflector<Real> reflector, T& head, T product) {
        if constexpr (scalar::isComplex<T>) {
            return {reflector.reflect(head.re, product.re), reflector.reflect(head.im, product.im)};
        } else {
            return reflector.reflect(head, product);
        }
    }

    __device__ __forceinline__ T productWith(const Pack<T, height>& other) const {
        T sums[4] = {};
        forEachLane<height>([&](int i) {
            sums[i % 4] =
                scalar::add(sums[i % 4], scalar::mul(small::conjugate(other.lane[i]), block_.lane[i]));
        });
        return scalar::add(scalar::add(sums[0], sums[1]), scalar::add(sums[2], sums[3]));
    }

    Pack<T, height> block_;
    scalar::ColumnScale<Real> scale_;
    /// This column of R. Being indexed at run time, it lies in local memory, apart from the registers.
    T* top_;
    int kept_;
};

/// A row of the thread block is a team. One past the last slice works on zeros, so that it meets the
/// barriers.
template <class T>
__device__ __forceinline__ void triangularize(const TriangleJob& job) {
    auto& post = static_cast<TriangleJob::Post<T>*>(hardware::dynamicShared())[threadIdx.y];
    // In reverse, the columns that finish first fill the last warp, which is the partly filled one.
    const int own = blockDim.x - 1 - threadIdx.x;
    const scalar::s64 team = scalar::s64{blockIdx.x} * blockDim.y + threadIdx.y;
    const scalar::s64 matrix = team / job.slices;
    const scalar::s64 slice = team % job.slices;
    const scalar::s64 firstRow = slice * job.sliceRows;
    const scalar::s64 rows = matrix < job.count ? min(job.sliceRows, job.rows - firstRow) : 0;
    const T* source =
        own < job.unknowns ? job.a.column<T>(matrix, own) : job.b.column<T>(matrix, own - job.unknowns);

    T top[TriangleJob::topBytes / sizeof(T) + 1];
    Column<T> column(top, job.kept);
    for (scalar::s64 done = 0; done < job.sliceRows; done += column.height) {
        column.load(source + firstRow + done, rows - done);
#pragma unroll 1
        for (int k = 0; k < job.unknowns; ++k) column.step(k, own, post);
        if (job.kept > job.unknowns && own >= job.unknowns) column.measureLeftover();
    }
    if (rows > 0) column.store(job.r.column<T>(matrix, own) + slice * job.kept);
}

}  // namespace kiln::cuda
