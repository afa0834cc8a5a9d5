// All the variables of the interface. They cannot be forwarded, so libaf and the like compile this file too.
#include <af/constants.h>
#include <af/seq.h>

#include <limits>
#include <numbers>

namespace af {

const double NaN = std::numeric_limits<double>::quiet_NaN();
const double Inf = std::numeric_limits<double>::infinity();
const double Pi = std::numbers::pi;

int end = -1;
seq span(af_span);

}  // namespace af
