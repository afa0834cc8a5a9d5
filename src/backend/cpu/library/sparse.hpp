// Sparse products, for which BLAS has nothing.
#pragma once

#include "core/library.hpp"

namespace kiln::cpu {

/// As `Library::spmm`.
void multiplySparse(core::MatrixForm form, const core::SparseRows& a, const core::Matrices& b,
                    const core::Matrices& c);

}  // namespace kiln::cpu
