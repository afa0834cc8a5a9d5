// Sums of products in Einstein's notation: see kiln::einsum.
#pragma once

#include <string_view>
#include <vector>

#include "ops/common.hpp"

namespace kiln::ops {

Array einsum(std::string_view subscripts, std::vector<Array> operands);

}  // namespace kiln::ops
