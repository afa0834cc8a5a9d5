// The CPU's library calls: BLAS, LAPACK, vqsort, FFTW, and loops for filters and sparse products.
#pragma once

#include <memory>
#include <string>

#include "core/backend.hpp"
#include "core/library.hpp"

namespace kiln::cpu {

/// Call it once, as soon as the plug-in is loaded.
void settleLibraries();

std::unique_ptr<core::Library> makeLibrary(core::Services& services);

/// The libraries in use, with OpenBLAS's kernel set: it falls back to a slow one on processors it does not
/// know.
std::string libraryDetails();

}  // namespace kiln::cpu
