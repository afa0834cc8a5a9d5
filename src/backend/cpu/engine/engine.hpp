// Runs kernels: the program over tiles that fit L1, an instruction at a time, and the tiles over the cores.
#pragma once

#include "core/kernel.hpp"

namespace kiln::cpu {

void run(const core::Kernel& kernel, const core::Store& sink);
void run(const core::Kernel& kernel, const core::StoreRows& sink);
void run(const core::Kernel& kernel, const core::Reduce& sink);
void run(const core::Kernel& kernel, const core::Scan& sink);
void run(const core::Kernel& kernel, const core::ScanWith& sink);
void run(const core::Kernel& kernel, const core::ReduceByKey& sink);
void run(const core::Kernel& kernel, const core::Compact& sink);
void run(const core::Kernel& kernel, const core::Scatter& sink);

}  // namespace kiln::cpu
