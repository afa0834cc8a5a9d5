#pragma once

#include "core/recorder.hpp"

namespace kiln::core {

/// Hands each call to the recorder. It leaves out the factorizations, whose outcomes the host has to read.
std::unique_ptr<Library> makeRecordedLibrary(Recorder& recorder);

}  // namespace kiln::core
