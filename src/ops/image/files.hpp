// Image files. An image is rows x columns x channels, upright, and on the active device.
#pragma once

#include <string>

#include "ops/common.hpp"
#include "ops/image/codec/formats.hpp"

namespace kiln::ops {

enum class LoadAs : std::uint8_t {
    grey,    // f32, one channel
    colour,  // f32, three channels, or four with alpha
    floats,  // f32, the file's channels
    native,  // u8 or u16, the file's channels
};

Array loadImage(const std::string& filename, LoadAs form);
Array decodeImage(const codec::Encoded& file, LoadAs form);

enum class SaveAs : std::uint8_t {
    bytes,   // any real type, scaled by the range that its largest value suggests
    native,  // u8 or u16, unchanged
};

/// The extension chooses the format.
void saveImage(const std::string& filename, const Array& in, SaveAs form);
std::string encodeImage(const Array& in, const codec::Format& format, SaveAs form);

}  // namespace kiln::ops
