// What the operations mean, as plain loops over host arrays. The oracle shares Kiln's graph, index maps and
// scalar functions with the backends; this shares nothing.
#pragma once

#include <array>
#include <cstdint>
#include <functional>
#include <vector>

#include "support/host.hpp"

namespace kiln::test::model {

Host reshape(const Host& in, const af::dim4& dims);
Host tile(const Host& in, const af::dim4& repeats);
Host reorder(const Host& in, const std::array<unsigned, 4>& order);
Host transpose(const Host& in);
Host flip(const Host& in, int axis);
Host shift(const Host& in, const std::array<int, 4>& distances);
Host join(int axis, const Host& first, const Host& second);

/// Positions along one axis.
struct Pick {
    dim_t first = 0;
    dim_t count = 1;
    dim_t step = 1;

    af::seq seq() const;
};
using Region = std::array<Pick, 4>;

af::dim4 dimsOf(const Region& region);
Host slice(const Host& in, const Region& region);
Host assign(Host target, const Region& region, const Host& value);

Host map(af::dtype type, const Host& in, const std::function<Number(Number)>& function);
/// Extents of 1 stretch.
Host map(af::dtype type, const Host& lhs, const Host& rhs,
         const std::function<Number(Number, Number)>& function);
/// As `Host::set` stores each value.
Host convert(af::dtype type, const Host& in);

/// An integer in two's complement, in which sums and products wrap; `Host::set` narrows it again.
std::uint64_t bitsOf(Number integer);

enum class Reduction { sum, product, min, max, count, allTrue, anyTrue };

inline constexpr std::array allReductions{Reduction::sum,    Reduction::product, Reduction::min,
                                          Reduction::max,    Reduction::count,   Reduction::allTrue,
                                          Reduction::anyTrue};

const char* nameOf(Reduction reduction);

Host reduce(Reduction reduction, const Host& in, int axis);
Host reduceAll(Reduction reduction, const Host& in);
/// Where `reduce` finds its min (the last such place) or its max (the first).
Host positions(Reduction reduction, const Host& in, int axis);
Host accumulate(const Host& in, int axis);
Host mean(const Host& in, int axis);

struct Groups {
    Host keys;
    Host values;
};

Groups reduceByKey(Reduction reduction, const Host& keys, const Host& values, int axis);

}  // namespace kiln::test::model
