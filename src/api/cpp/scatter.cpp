// kiln::scatter
#include "api/cpp/call.hpp"

af::array kiln::scatter(const af::array& in, const af::array& indices, const af::array& values,
                        af::binaryOp op, int dim) {
    return MAKE(kiln_scatter, in, indices, values, op, api::axisOf(in, dim));
}
