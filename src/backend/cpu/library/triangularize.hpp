// Library::triangularize, on blocks of rows that stay in the nearest cache.
#pragma once

#include "core/library.hpp"

namespace kiln::cpu {

core::Index rowsOfSlice(core::Index unknowns, core::Index sides);
void triangularizeSlices(const core::Matrices& a, const core::Matrices& b, core::Index sliceRows,
                         const core::Matrices& r);

}  // namespace kiln::cpu
