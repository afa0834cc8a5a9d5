// Arrays in files of ArrayFire's layout. docs/files.md gives the layout, and what a failure leaves behind.
#pragma once

#include <optional>
#include <string>
#include <string_view>

#include "ops/common.hpp"

namespace kiln::ops {

/// Makes `in` the file's only array.
void saveArray(const std::string& filename, std::string_view key, const Array& in);
/// Adds `in` to the file, which need not exist, and returns its position.
int appendArray(const std::string& filename, std::string_view key, const Array& in);

/// The position of the first array of that key.
std::optional<int> findArray(const std::string& filename, std::string_view key);
/// These give an array on the active device.
Array readArray(const std::string& filename, unsigned position);
Array readArray(const std::string& filename, std::string_view key);

}  // namespace kiln::ops
