// Fourier transforms by FFTW. A build with KILN_FFTW=OFF leaves them out.
#pragma once

#include <string>

#include "core/backend.hpp"
#include "core/library.hpp"

namespace kiln::cpu {

/// As `Library::fft`.
void runFftw(const core::Transform& transform, const void* in, void* out, core::Services& services);
void keepFftwPlans(std::size_t count);

std::string describeFftw();

}  // namespace kiln::cpu
