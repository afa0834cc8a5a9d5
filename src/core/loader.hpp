#pragma once

#include <memory>
#include <string_view>

#include "core/backend.hpp"

namespace kiln::core {

/// Starts the backend of libkiln_NAME.so, from the first absolute directory in KILN_BACKEND_PATH that has
/// it, or else from beside libkiln. The plug-in stays loaded for good.
std::unique_ptr<Backend> loadBackend(std::string_view name);

}  // namespace kiln::core
