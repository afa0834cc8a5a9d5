#include <cmath>

#include "cases.hpp"

namespace kiln::bench {

af::array nearIdentity(const af::dim4& shape) {
    // The noise has a 2-norm of about 2/3.
    return stored(af::identity(shape) + gaussian(shape) / (3 * std::sqrt(shape[0])));
}

af::array shuffledNearIdentity(const af::dim4& shape) {
    af::array keys;
    af::array order;
    af::sort(keys, order, af::randu(shape[0]));
    return stored(af::lookup(nearIdentity(shape), order, 0));
}

af::array positiveDefinite(const af::dim4& shape) {
    const af::array a = nearIdentity(shape);
    return stored(a + a.T());
}

}  // namespace kiln::bench
