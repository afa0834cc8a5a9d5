// As `convolve`, `recur` and `rankFilter` of core::Library.
#pragma once

#include "core/library.hpp"

namespace kiln::cpu {

void convolveDirectly(core::Type type, const scalar::Convolution& convolution);
void recurLines(const core::Lines& lines, core::Index order, const void* feedback, void* values);
void filterByRank(const core::RankFilter& filter, const void* in, void* out);

}  // namespace kiln::cpu
