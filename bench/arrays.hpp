// What every family of cases does with arrays.
#pragma once

#include <af/internal.h>
#include <arrayfire.h>
#include <kiln/kiln.h>

#include <stdexcept>
#include <utility>
#include <vector>

namespace kiln::bench {

using Results = std::vector<af::array>;

/// Unlike a list in braces it copies no handle, which would show in the time of a small operation.
inline Results only(af::array result) {
    Results results;
    results.push_back(std::move(result));
    return results;
}

/// Inputs are stored, so that making them is no part of a call.
inline af::array stored(const af::array& array) {
    array.eval();
    return array;
}

inline af::array gaussian(const af::dim4& shape, af::dtype type = f32) {
    return stored(af::randn(shape, type));
}

inline af::dim4 square(dim_t order, dim_t matrices = 1) { return {order, order, matrices}; }

/// Along one axis: the points inside a grid's boundary, and their neighbours.
struct Neighbours {
    af::seq before = af::seq(0, af::end - 2);
    af::seq inner = af::seq(1, af::end - 1);
    af::seq after = af::seq(2, af::end);
};

/// Those of the elements alone, even of a view.
inline double bytesOf(const Results& arrays) {
    double bytes = 0;
    for (const af::array& array : arrays)
        bytes += static_cast<double>(array.elements() * af::getSizeOf(array.type()));
    return bytes;
}

/// The elements of a dense array, for a peer to read or write.
template <class T = float>
T* addressOf(const af::array& array) {
    void* memory = af::getRawPtr(array);
    if (!af::isLinear(array) || af::getOffset(array) != 0) throw std::logic_error("a peer was given a view");
    return static_cast<T*>(memory);
}

inline double relativeDistance(const af::array& found, const af::array& expected) {
    if (found.dims() != expected.dims()) throw std::runtime_error("a result has the wrong shape");
    return af::norm(af::flat(found - expected)) / af::norm(af::flat(expected));
}

}  // namespace kiln::bench
