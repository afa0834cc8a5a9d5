// Image files to pixels and back, on the host.
#pragma once

#include <array>
#include <cstdint>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "core/error.hpp"
#include "core/shape.hpp"

namespace kiln::ops::codec {

using core::Index;
using core::Status;

/// Rows from the top, without gaps, and with the channels of a pixel side by side.
struct Raster {
    Index width = 0;
    Index height = 0;
    /// 1 for grey, 3 for red, green and blue, or 4 with alpha.
    int channels = 1;
    /// 1, or 2 in the host's byte order.
    int sampleBytes = 1;
    /// Exif's number for the way to turn it: 1 to 8, of which 1 is upright.
    int orientation = 1;
    std::vector<std::uint8_t> samples = {};

    Index rowBytes() const { return width * channels * sampleBytes; }
    void allocate() { samples.resize(rowBytes() * height); }
    /// Takes memory only down to that row, so that a decoder which meets damage has used little.
    std::uint8_t* rowToFill(Index y);
    std::uint8_t* row(Index y) { return samples.data() + y * rowBytes(); }
    const std::uint8_t* row(Index y) const { return samples.data() + y * rowBytes(); }
};

/// The contents of a file. Whatever is wrong with them throws Status::runtime, with the name and the cause.
struct Encoded {
    /// As a message gives it.
    std::string name;
    std::string_view bytes;
    /// A format that stores the brightness by itself may then leave out the colours.
    bool greySuffices = false;

    /// Throws if the file ends before they do.
    std::string_view part(Index offset, Index count) const;
    /// Throws for a size that the file could not hold even at its format's best compression. So a decoder
    /// never allocates on the word of a header alone.
    void checkSize(const Raster& declared, double mostPixelsPerByte) const;

    [[noreturn]] void refuseAsCut() const;
    template <class... Parts>
    [[noreturn]] void refuseAsDamaged(const Parts&... cause) const {
        core::fail(Status::runtime, name, " is damaged: ", cause...);
    }
    template <class... Parts>
    [[noreturn]] void refuseAsUnsupported(const Parts&... kind) const {
        core::fail(Status::notSupported, name, " is ", kind...,
                   ", which is not supported: convert it to PNG");
    }
};

enum class ByteOrder : bool { little, big };
/// Of up to four bytes.
std::uint32_t numberIn(std::string_view bytes, ByteOrder order);

/// Red, green, blue and alpha.
using Colour = std::array<std::uint8_t, 4>;
/// Replaces each byte by that colour of the palette. A palette of opaque greys gives one channel.
void applyPalette(Raster& raster, std::span<const Colour> palette, const Encoded& file);

/// What an Exif block says, from its TIFF header on. Viewers show a picture as stored if that is damaged.
int orientationIn(std::string_view exif);

Raster decodePng(const Encoded& file);
Raster decodeJpeg(const Encoded& file);
Raster decodeBmp(const Encoded& file);
Raster decodeNetpbm(const Encoded& file);

// These take only what their row in formats.cpp allows.
std::string encodePng(const Raster& raster);
std::string encodeJpeg(const Raster& raster);
std::string encodeBmp(const Raster& raster);
std::string encodeNetpbm(const Raster& raster);

}  // namespace kiln::ops::codec
