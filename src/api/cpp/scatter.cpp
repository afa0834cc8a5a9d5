// kiln::scatter
#include "api/cpp/call.hpp"

af::array kiln::scatter(const af::array& in, const af::array& indices, const af::array& values,
                        af::binaryOp op, int dim) {
    return af::array(
        api::query("kiln::scatter", kiln_scatter, in, indices, values, op, api::axisOf(in, dim)));
}
