// Which format a file has, or is to have.
#pragma once

#include "ops/image/codec/codec.hpp"

namespace kiln::ops::codec {

struct Format {
    const char* name;
    Raster (*decode)(const Encoded&);
    std::string (*encode)(const Raster&);
    bool holdsAlpha;
    bool holds16Bits;
    Index longestSide;
};

/// Whether the build found libpng and libjpeg. If not, the functions that return a format throw.
bool isBuiltIn();
/// Throws Status::notConfigured if not.
void checkBuiltIn();

/// How much of a file `formatOfContents` needs.
inline constexpr Index signatureBytes = 16;
/// Throws Status::notSupported, and names any other format that it knows.
const Format& formatOfContents(const Encoded& file);
/// By the extension, in either case. Null for one that is not of these formats.
const Format* formatOfName(const std::string& filename);

inline constexpr const char* formatNames = "PNG, JPEG, BMP, PGM or PPM";
inline constexpr const char* extensionNames = ".png, .jpg, .jpeg, .bmp, .pgm or .ppm";

}  // namespace kiln::ops::codec
