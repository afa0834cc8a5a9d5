#pragma once

#include "core/library.hpp"

namespace kiln::cpu {

/// As `Library::sort`.
void sortLines(const core::Lines& lines, core::Order order, const void* in, void* out,
               scalar::u32* positions);

}  // namespace kiln::cpu
