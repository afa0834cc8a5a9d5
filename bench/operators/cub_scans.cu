#include <af/cuda.h>
#include <thrust/iterator/transform_iterator.h>
#include <thrust/iterator/transform_output_iterator.h>
#include <thrust/iterator/zip_iterator.h>

#include <cub/device/device_scan.cuh>

#include "cub_scans.hpp"

namespace kiln::bench {
namespace {

template <class T>
struct alignas(2 * sizeof(T)) Pair {
    T first, second;
};

struct Peak {
    template <class T>
    __device__ T operator()(T a, T b) const {
        return fabs(b) > fabs(a) ? b : a;
    }
};

struct Fill {
    template <class T>
    __device__ T operator()(T a, T b) const {
        return b != 0 ? b : a;
    }
};

struct Recurrence {
    using Member = float;
    __device__ Pair<float> operator()(Pair<float> a, Pair<float> b) const {
        return {a.first * b.first, b.first * a.second + b.second};
    }
};

struct Argmax {
    using Member = int;
    __device__ Pair<int> operator()(Pair<int> a, Pair<int> b) const { return b.first > a.first ? b : a; }
};

struct WideSum {
    using Member = unsigned long long;
    __device__ Pair<Member> operator()(Pair<Member> a, Pair<Member> b) const {
        const Member low = a.first + b.first;
        return {low, a.second + b.second + (low < a.first ? 1 : 0)};
    }
};

template <class T>
struct Pack {
    __device__ Pair<T> operator()(thrust::tuple<T, T> members) const {
        return {thrust::get<0>(members), thrust::get<1>(members)};
    }
};

template <class T>
struct Unpack {
    __device__ thrust::tuple<T, T> operator()(Pair<T> pair) const { return {pair.first, pair.second}; }
};

template <class In, class Out, class Operator>
Call scanning(In in, Out out, Operator combine, dim_t length) {
    const auto run = [=, stream = afcu::getStream(af::getDevice())](void* work, std::size_t bytes) {
        if (cub::DeviceScan::InclusiveScan(work, bytes, in, out, combine, static_cast<int>(length), stream) !=
            cudaSuccess)
            throw std::runtime_error("CUB's scan failed");
        return bytes;
    };
    const af::array work(static_cast<dim_t>(run(nullptr, 0)), u8);
    return [run, work, address = addressOf<void>(work), bytes = work.bytes()] { run(address, bytes); };
}

template <class Visit>
Call withOperator(PairOperator which, Visit visit) {
    return which == PairOperator::recurrence ? visit(Recurrence())
           : which == PairOperator::argmax   ? visit(Argmax())
                                             : visit(WideSum());
}

}  // namespace

Call singleScan(const af::array& in, const af::array& out) {
    const auto of = [&](auto element, auto combine) {
        using T = decltype(element);
        return scanning(addressOf<T>(in), addressOf<T>(out), combine, in.elements());
    };
    switch (in.type()) {
        case f32: return of(float{}, Peak());
        case f64: return of(double{}, Peak());
        case u8: return of(std::uint8_t{}, Fill());
        case u16: return of(std::uint16_t{}, Fill());
        case u32: return of(std::uint32_t{}, Fill());
        default: return of(0ULL, Fill());
    }
}

Call zippedScan(PairOperator which, const Results& in, const Results& out) {
    return withOperator(which, [&](auto combine) {
        using T = typename decltype(combine)::Member;
        const auto zip = [](const Results& members) {
            return thrust::make_zip_iterator(
                thrust::make_tuple(addressOf<T>(members[0]), addressOf<T>(members[1])));
        };
        return scanning(thrust::make_transform_iterator(zip(in), Pack<T>()),
                        thrust::make_transform_output_iterator(zip(out), Unpack<T>()), combine,
                        in[0].elements());
    });
}

Call packedScan(PairOperator which, const af::array& in, const af::array& out) {
    return withOperator(which, [&](auto combine) {
        using Element = Pair<typename decltype(combine)::Member>;
        return scanning(addressOf<Element>(in), addressOf<Element>(out), combine, in.dims(1));
    });
}

}  // namespace kiln::bench
