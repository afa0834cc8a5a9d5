// The library calls as textbook loops, which share no code with LAPACK, FFTW or the tuned backends.
#pragma once

#include <memory>

#include "core/library.hpp"

namespace kiln::oracle {

std::unique_ptr<core::Library> makeLibrary();

}  // namespace kiln::oracle
