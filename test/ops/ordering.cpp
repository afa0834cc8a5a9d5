#include "ops/ordering.hpp"

#include <algorithm>
#include <cstring>
#include <numeric>
#include <random>

namespace kiln::test {

Host randomBits(af::dtype type, const af::dim4& dims, std::uint64_t seed) {
    if (type == b8) return Host::random(type, dims, seed);
    Host out(type, dims);
    std::mt19937_64 engine(seed);
    for (dim_t i = 0; i < out.elements(); ++i) {
        const std::uint64_t bits = engine();
        std::memcpy(static_cast<char*>(out.data()) + i * sizeOf(type), &bits, sizeOf(type));
    }
    return out;
}

Host randomTies(af::dtype type, const af::dim4& dims, std::uint64_t seed) {
    if (!isFloating(type)) return Host::randomWhole(type, dims, seed);
    const std::array<long double, 10> values{0.0L, -0.0L, NAN, -NAN, INFINITY, -INFINITY, 1, -1, 2.5, -2.5};
    std::mt19937_64 engine(seed);
    return Host::generate(type, dims, [&](dim_t) { return values.at(engine() % values.size()); });
}

Host sortedPositions(const Host& in, int axis, bool ascending) {
    Host out(u32, in.dims());
    const dim_t length = in.dims()[axis];
    Coordinates next{};
    next.at(axis) = 1;
    const dim_t stride = in.indexOf(next);
    std::vector<long double> line(length);
    std::vector<dim_t> order(length);
    for (dim_t first = 0; first < in.elements(); ++first) {
        if (first / stride % length != 0) continue;
        for (dim_t i = 0; i < length; ++i) line[i] = in[first + i * stride].real() * (ascending ? 1 : -1);
        std::iota(order.begin(), order.end(), 0);
        std::stable_sort(order.begin(), order.end(),
                         [&](dim_t a, dim_t b) { return isBelow(line[a], line[b]); });
        for (dim_t i = 0; i < length; ++i) out.set(first + i * stride, static_cast<long double>(order[i]));
    }
    return out;
}

Host takeAlong(const Host& in, int axis, const Host& positions) {
    Host out(in.type(), positions.dims());
    for (dim_t i = 0; i < out.elements(); ++i) {
        Coordinates at = out.coordinatesOf(i);
        at.at(axis) = static_cast<dim_t>(positions[i].real());
        out.copy(i, in, in.indexOf(at));
    }
    return out;
}

}  // namespace kiln::test
