// Eigenvalues and eigenvectors: see kiln::eigh and kiln::eig.
#pragma once

#include "ops/matrices.hpp"

namespace kiln::ops {

struct Eigen {
    Array values;
    /// Empty unless they are wanted.
    Array vectors;
};

Eigen hermitianEigen(const Array& in, core::Triangle triangle, Vectors vectors);
Eigen generalEigen(const Array& in, Vectors vectors);

}  // namespace kiln::ops
