// An array's elements pass between its device and a file through one small buffer.
#pragma once

#include <functional>
#include <span>

#include "ops/common.hpp"
#include "ops/file.hpp"

namespace kiln::ops {

/// Some whole elements, on the host.
using Piece = std::span<std::byte>;
/// Turns the device's form of them into the file's, or back.
using Recode = std::function<void(Piece)>;

/// Calls `move(buffer, bytes before it)` for each piece of `bytes`.
void inPieces(std::size_t bytes, const std::function<void(Piece, std::size_t)>& move);

/// Gives an array on the active device. Check first that the file is long enough.
Array readElements(const File& file, File::Offset offset, Type type, const Dims& dims,
                   const Recode& recode = {});
/// Takes what `Array::contiguous` gives.
void writeElements(File& file, File::Offset offset, const Array& dense, const Recode& recode = {});

}  // namespace kiln::ops
