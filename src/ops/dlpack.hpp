// Arrays as DLPack tensors, and the reverse. include/kiln/dlpack.h has the rules.
#pragma once

#include "ops/common.hpp"
#include "ops/dlpack_abi.hpp"

namespace kiln::ops {

// `Managed` is dlpack::Plain or dlpack::Versioned.

template <class Managed>
Array fromDLPack(Managed& managed, void* stream, bool isConstant);

/// With `ndims` axes, or for -1 with as many as the array has.
template <class Managed>
Managed* toDLPack(const Array& in, void* stream, int ndims);

}  // namespace kiln::ops
