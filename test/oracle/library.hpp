// The library calls as textbook loops, which share no code with LAPACK, FFTW or the tuned backends.
#pragma once

#include <memory>

#include "core/library.hpp"

namespace kiln::oracle {

/// It makes the demands of a GPU that has these.
enum class TensorCores : bool { forAll, forF16 };

std::unique_ptr<core::Library> makeLibrary(TensorCores cores);

}  // namespace kiln::oracle
