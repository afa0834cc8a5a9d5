#include "ops/image/sums.hpp"

#include <vector>

#include "ops/failures.hpp"
#include "ops/image/pixels.hpp"
#include "ops/image/window.hpp"
#include "ops/operators.hpp"
#include "ops/reduce.hpp"
#include "ops/scan.hpp"

namespace kiln::ops {
namespace {

Array countedAs(const Array& in, Type type) { return cast(in.type() == Type::b8 ? isNonzero(in) : in, type); }

}  // namespace

Array moments(const Array& in, MomentSet wanted) {
    checkReal(in, "in");
    const Type type = workingType(in.type());
    const Dims dims(static_cast<Index>(wanted.count()), 1, in.dims()[2], in.dims()[3]);
    if (in.isEmpty()) return constant(Scalar(0).as(type), dims);

    const Array pixels = copyIfLocked(countedAs(in, type));
    std::vector<Array> sums;
    for (std::size_t k = 0; k < wanted.size(); ++k) {
        if (!wanted[k]) continue;
        Array terms = pixels;
        for (const int axis : {0, 1}) {
            if (std::bitset<2>(k)[axis])
                terms = terms * cast(coordinates(*in.device(), in.dims(), axis), type);
        }
        sums.push_back(reduceOver(Reduction::sum, terms, matrixAxes));
    }
    core::evaluate(sums);  // In one pass over the pixels.
    const Array row = coordinates(*in.device(), dims, 0);
    Array column = sums.front();
    for (std::size_t k = 1; k < sums.size(); ++k) column = select(row < k, column, sums[k]);
    return column;
}

Array summedAreaTable(const Array& in) {
    const Array pixels = in.type() == Type::b8 ? countedAs(in, Type::s32) : in;
    return scan(Reduction::sum, scan(Reduction::sum, pixels, 0), 1);
}

}  // namespace kiln::ops
