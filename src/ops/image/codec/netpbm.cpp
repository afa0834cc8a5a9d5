// PGM and PPM, with samples as bytes or as text.
#include <bit>
#include <charconv>
#include <cstring>

#include "ops/image/codec/codec.hpp"

namespace kiln::ops::codec {
namespace {

/// Takes the next number from `position` on, past blanks and comments.
std::uint32_t takeNumber(const Encoded& file, std::size_t& position) {
    const std::string_view text = file.bytes;
    while ((position = text.find_first_not_of(" \t\n\v\f\r", position)) < text.size() &&
           text[position] == '#')
        position = text.find_first_of("\n\r", position);
    if (position >= text.size()) file.refuseAsCut();

    std::uint32_t number = 0;
    const auto [end, error] = std::from_chars(text.data() + position, text.data() + text.size(), number);
    if (error != std::errc()) file.refuseAsDamaged("no size or sample begins at byte ", position);
    position = end - text.data();
    return number;
}

}  // namespace

Raster decodeNetpbm(const Encoded& file) {
    const char kind = file.part(1, 1)[0];
    const bool isText = kind == '2' || kind == '3';
    std::size_t position = 2;
    Raster raster{takeNumber(file, position), takeNumber(file, position), kind == '3' || kind == '6' ? 3 : 1};
    const std::uint32_t white = takeNumber(file, position);
    if (white == 0 || white > UINT16_MAX) file.refuseAsDamaged("it declares samples of up to ", white);
    raster.sampleBytes = white > UINT8_MAX ? 2 : 1;
    file.checkSize(raster, 1.0 / raster.channels / raster.sampleBytes);
    raster.allocate();

    const Index size = std::ssize(raster.samples);
    std::string_view stored;
    if (!isText) {
        // One blank ends the header, unless it was written as text on Windows.
        const std::string_view rest = file.bytes.substr(position);
        const Index blanks = rest.starts_with("\r\n") && std::ssize(rest) >= size + 2 ? 2 : 1;
        stored = file.part(static_cast<Index>(position) + blanks, size);
    }
    const std::uint32_t fullScale = raster.sampleBytes == 1 ? UINT8_MAX : UINT16_MAX;
    for (Index at = 0; at < size; at += raster.sampleBytes) {
        const std::uint32_t sample = isText ? takeNumber(file, position)
                                            : numberIn(stored.substr(at, raster.sampleBytes), ByteOrder::big);
        if (sample > white) file.refuseAsDamaged("a sample is ", sample, ", but it declares at most ", white);
        const std::uint16_t level = white == fullScale ? sample : (sample * fullScale + white / 2) / white;
        if (raster.sampleBytes == 1) {
            raster.samples[at] = level;
        } else {
            std::memcpy(&raster.samples[at], &level, sizeof level);
        }
    }
    return raster;
}

std::string encodeNetpbm(const Raster& raster) {
    std::string file = core::concat(raster.channels == 1 ? "P5\n" : "P6\n", raster.width, ' ', raster.height,
                                    '\n', raster.sampleBytes == 1 ? UINT8_MAX : UINT16_MAX, '\n');
    const std::size_t first = file.size();
    file.append(raster.samples.begin(), raster.samples.end());
    if (raster.sampleBytes == 2 && std::endian::native == std::endian::little) {
        for (std::size_t at = first; at < file.size(); at += 2) std::swap(file[at], file[at + 1]);
    }
    return file;
}

}  // namespace kiln::ops::codec
