#include "ops/image/codec/codec.hpp"

#include <algorithm>
#include <utility>

namespace kiln::ops::codec {

std::uint8_t* Raster::rowToFill(Index y) {
    samples.reserve(rowBytes() * height);
    samples.resize(std::max(std::ssize(samples), rowBytes() * (y + 1)));
    return row(y);
}

std::string_view Encoded::part(Index offset, Index count) const {
    if (offset + count > std::ssize(bytes)) refuseAsCut();
    return bytes.substr(offset, count);
}

void Encoded::checkSize(const Raster& declared, double mostPixelsPerByte) const {
    const Index width = declared.width;
    const Index height = declared.height;
    if (width <= 0 || height <= 0) refuseAsDamaged("it declares ", width, " by ", height, " pixels");
    // Some rare codings have no best compression, so a small picture gets the benefit of the doubt.
    constexpr double fewPixels = 1 << 20;
    if (static_cast<double>(width) * static_cast<double>(height) >
        std::max(fewPixels, mostPixelsPerByte * static_cast<double>(bytes.size()))) {
        core::fail(Status::runtime, name, " is cut short or damaged: its ", bytes.size(),
                   " bytes cannot hold the ", width, " by ", height, " pixels that it declares");
    }
}

void Encoded::refuseAsCut() const {
    core::fail(Status::runtime, name, " is cut short: it ends at byte ", bytes.size());
}

std::uint32_t numberIn(std::string_view bytes, ByteOrder order) {
    std::uint32_t number = 0;
    for (std::size_t i = 0; i < bytes.size(); ++i)
        number = number << 8 |
                 static_cast<std::uint8_t>(bytes[order == ByteOrder::big ? i : bytes.size() - 1 - i]);
    return number;
}

void applyPalette(Raster& raster, std::span<const Colour> palette, const Encoded& file) {
    const auto isOpaque = [](const Colour& colour) { return colour[3] == 255; };
    const auto isGrey = [](const Colour& colour) { return colour[0] == colour[1] && colour[0] == colour[2]; };
    raster.channels = std::ranges::all_of(palette, isGrey) ? 1 : 3;
    if (!std::ranges::all_of(palette, isOpaque)) raster.channels = 4;

    const std::vector<std::uint8_t> indices = std::exchange(raster.samples, {});
    raster.allocate();
    std::uint8_t* next = raster.samples.data();
    for (const std::size_t index : indices) {
        if (index >= palette.size())
            file.refuseAsDamaged("a pixel has colour ", index, " of a palette of ", palette.size());
        next = std::copy_n(palette[index].begin(), raster.channels, next);
    }
}

int orientationIn(std::string_view exif) {
    const ByteOrder order = exif.starts_with("MM") ? ByteOrder::big : ByteOrder::little;
    const auto numberAt = [&](std::size_t offset, std::size_t bytes) {
        return offset + bytes <= exif.size() ? numberIn(exif.substr(offset, bytes), order) : 0;
    };
    // A directory is a count, and entries of a tag, a type, a length and a value.
    constexpr std::size_t entryBytes = 12;
    constexpr std::uint32_t orientationTag = 0x112;
    constexpr std::uint32_t longType = 4;
    const std::size_t directory = numberAt(4, 4);
    for (std::size_t i = 0; i < numberAt(directory, 2); ++i) {
        const std::size_t entry = directory + 2 + i * entryBytes;
        if (numberAt(entry, 2) != orientationTag) continue;
        const std::uint32_t value = numberAt(entry + 8, numberAt(entry + 2, 2) == longType ? 4 : 2);
        if (value >= 1 && value <= 8) return static_cast<int>(value);
    }
    return 1;
}

}  // namespace kiln::ops::codec
