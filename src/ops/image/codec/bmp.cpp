// Windows bitmaps, with each version of the header.
#include <algorithm>
#include <bit>
#include <cstdlib>
#include <utility>

#include "ops/image/codec/codec.hpp"

namespace kiln::ops::codec {
namespace {

enum Compression : std::uint32_t { none, runsOf8, runsOf4, masked, maskedWithAlpha = 6 };

constexpr Index fileHeaderBytes = 14;
// The sizes of the second header, which tell its versions apart.
constexpr Index coreHeaderBytes = 12;
constexpr Index infoHeaderBytes = 40;
constexpr Index alphaHeaderBytes = 56;
constexpr Index version4HeaderBytes = 108;

/// The bits of a pixel that hold red, green, blue and alpha.
using Masks = std::array<std::uint32_t, 4>;
constexpr Masks byteMasks{0xFF0000, 0xFF00, 0xFF, 0xFF000000};
constexpr Masks fiveBitMasks{0x7C00, 0x3E0, 0x1F, 0};

Index paddedRowBytes(Index width, Index pixelBits) { return (width * pixelBits + 31) / 32 * 4; }

/// Indices of fewer than 8 bits fill a byte from the top.
std::uint8_t indexIn(std::string_view bytes, Index position, int bits) {
    const auto byte = static_cast<std::uint8_t>(bytes[position * bits / 8]);
    return byte >> (8 - bits - position * bits % 8) & ((1 << bits) - 1);
}

/// Takes a channel out of a pixel, and scales it to a byte.
class Field {
public:
    explicit Field(std::uint32_t mask) : shift_(std::countr_zero(mask) % 32), largest_(mask >> shift_) {}

    std::uint8_t of(std::uint32_t pixel) const {
        const std::uint64_t value = pixel >> shift_ & largest_;
        return largest_ == 255 || largest_ == 0 ? value : (value * 255 + largest_ / 2) / largest_;
    }

private:
    int shift_;
    std::uint32_t largest_;
};

class Reader {
public:
    explicit Reader(const Encoded& file) : file_(file) {
        if (!isCore() && headerBytes_ < infoHeaderBytes)
            file.refuseAsDamaged("its header has ", headerBytes_, " bytes");
        const Index height = isCore() ? numberAt(20, 2) : Index{static_cast<std::int32_t>(numberAt(22, 4))};
        raster_.width = isCore() ? numberAt(18, 2) : Index{static_cast<std::int32_t>(numberAt(18, 4))};
        raster_.height = std::abs(height);
        isTopDown_ = height < 0;
    }

    Raster read() && {
        const bool hasPalette = bits_ == 1 || bits_ == 2 || bits_ == 4 || bits_ == 8;
        const bool hasColours = bits_ == 16 || bits_ == 24 || bits_ == 32;
        if (hasPalette && compression_ == none) {
            readIndices();
        } else if ((bits_ == 8 && compression_ == runsOf8) || (bits_ == 4 && compression_ == runsOf4)) {
            readRuns();
        } else if (hasColours &&
                   (compression_ == none || compression_ == masked || compression_ == maskedWithAlpha)) {
            readColours();
        } else {
            file_.refuseAsUnsupported("a BMP file of ", bits_, " bits a pixel and compression ",
                                      compression_);
        }
        if (hasPalette) applyPalette(raster_, palette(), file_);
        return std::move(raster_);
    }

private:
    std::uint32_t numberAt(Index offset, Index bytes) const {
        return numberIn(file_.part(offset, bytes), ByteOrder::little);
    }
    bool isCore() const { return headerBytes_ == coreHeaderBytes; }

    void allocate(double mostPixelsPerByte) {
        file_.checkSize(raster_, mostPixelsPerByte);
        if (pixelsAt_ < fileHeaderBytes + headerBytes_)
            file_.refuseAsDamaged("its pixels begin inside its header");
        raster_.allocate();
    }

    // Both count rows in the order of the file. Some programs do not pad the last one.
    std::string_view storedRow(Index y) const {
        return file_.part(pixelsAt_ + y * paddedRowBytes(raster_.width, bits_),
                          (raster_.width * bits_ + 7) / 8);
    }
    std::uint8_t* targetRow(Index y) { return raster_.row(isTopDown_ ? y : raster_.height - 1 - y); }

    std::vector<Colour> palette() const {
        const Index first = fileHeaderBytes + headerBytes_;
        const Index entryBytes = isCore() ? 3 : 4;
        Index count = std::min(Index{1} << bits_, (pixelsAt_ - first) / entryBytes);
        if (const Index used = isCore() ? 0 : numberAt(46, 4); used > 0) count = std::min(count, used);
        std::vector<Colour> colours(count, {0, 0, 0, 255});
        for (Index i = 0; i < count; ++i)
            std::ranges::reverse_copy(file_.part(first + i * entryBytes, 3), colours[i].begin());
        return colours;
    }

    void readIndices() {
        allocate(8.0 / bits_);
        for (Index y = 0; y < raster_.height; ++y) {
            const std::string_view stored = storedRow(y);
            std::uint8_t* target = targetRow(y);
            for (Index x = 0; x < raster_.width; ++x) target[x] = indexIn(stored, x, bits_);
        }
    }

    /// Pixels that are skipped have the first colour. A run may spill into the padding of its row.
    void readRuns() {
        allocate(255.0 / 2);
        Index x = 0;
        Index y = 0;
        Index position = pixelsAt_;
        const auto take = [&](Index count) {
            return file_.part(std::exchange(position, position + count), count);
        };
        const auto takeByte = [&] { return Index{static_cast<std::uint8_t>(take(1)[0])}; };
        const auto put = [&](Index count, std::string_view indices) {
            const Index period = std::ssize(indices) * 8 / bits_;
            for (Index i = 0; i < count && x < raster_.width; ++i)
                targetRow(y)[x++] = indexIn(indices, i % period, bits_);
        };

        enum Escape { endOfRow, endOfPicture, skip };
        while (y < raster_.height) {
            if (const Index repeats = takeByte(); repeats > 0) {
                put(repeats, take(1));
                continue;
            }
            switch (const Index code = takeByte()) {
                case endOfRow:
                    x = 0;
                    ++y;
                    break;
                case endOfPicture: return;
                case skip:
                    x += takeByte();
                    y += takeByte();
                    break;
                default: put(code, take((code * bits_ + 15) / 16 * 2));
            }
        }
    }

    Masks masks() const {
        if (compression_ == none && bits_ == 16) return fiveBitMasks;
        Masks result = byteMasks;
        if (compression_ == none) {
            if (bits_ == 24 || !usesFourthByte()) result[3] = 0;
            return result;
        }
        const bool hasAlpha = compression_ == maskedWithAlpha || headerBytes_ >= alphaHeaderBytes;
        for (Index i = 0; i < 4; ++i)
            result[i] = i < 3 || hasAlpha ? numberAt(fileHeaderBytes + infoHeaderBytes + 4 * i, 4) : 0;
        return result;
    }

    /// Without masks it is meant to be 0, but many programs keep alpha there.
    bool usesFourthByte() const {
        for (Index y = 0; y < raster_.height; ++y) {
            const std::string_view stored = storedRow(y);
            for (Index x = 0; x < raster_.width; ++x) {
                if (stored[4 * x + 3] != 0) return true;
            }
        }
        return false;
    }

    void readColours() {
        file_.checkSize(raster_, 8.0 / bits_);
        const Masks channels = masks();
        raster_.channels = channels[3] == 0 ? 3 : 4;
        const std::vector<Field> fields(channels.begin(), channels.begin() + raster_.channels);
        allocate(8.0 / bits_);
        const int pixelBytes = bits_ / 8;
        for (Index y = 0; y < raster_.height; ++y) {
            const std::string_view stored = storedRow(y);
            std::uint8_t* next = targetRow(y);
            for (Index x = 0; x < raster_.width; ++x) {
                const std::uint32_t pixel =
                    numberIn(stored.substr(x * pixelBytes, pixelBytes), ByteOrder::little);
                for (const Field& field : fields) *next++ = field.of(pixel);
            }
        }
    }

    const Encoded& file_;
    Index pixelsAt_ = numberAt(10, 4);
    Index headerBytes_ = numberAt(14, 4);
    int bits_ = static_cast<int>(numberAt(isCore() ? 24 : 28, 2));
    std::uint32_t compression_ = isCore() ? none : numberAt(30, 4);
    bool isTopDown_ = false;
    Raster raster_;
};

}  // namespace

Raster decodeBmp(const Encoded& file) { return Reader(file).read(); }

std::string encodeBmp(const Raster& raster) {
    const bool hasAlpha = raster.channels == 4;
    const Index greys = raster.channels == 1 ? 256 : 0;
    const Index bits = Index{8} * raster.channels;
    const Index headerBytes = hasAlpha ? version4HeaderBytes : infoHeaderBytes;
    const Index pixelsAt = fileHeaderBytes + headerBytes + 4 * greys;
    const Index rowBytes = paddedRowBytes(raster.width, bits);
    const Index fileBytes = pixelsAt + rowBytes * raster.height;
    if (fileBytes > UINT32_MAX)
        core::fail(Status::size, "in needs ", fileBytes,
                   " bytes, but a BMP file holds 4 GiB: save it as PNG");

    std::string file = "BM";
    file.reserve(fileBytes);
    const auto put = [&](std::initializer_list<Index> numbers, int bytesEach = 4) {
        for (const Index number : numbers) {
            for (int i = 0; i < bytesEach; ++i) file.push_back(static_cast<char>(number >> 8 * i));
        }
    };
    constexpr Index pixelsPerMetre = 2835;  // 72 an inch
    constexpr Index srgb = 0x73524742;
    put({fileBytes, 0, pixelsAt, headerBytes, raster.width, raster.height});
    put({1, bits}, 2);
    put({hasAlpha ? masked : none, fileBytes - pixelsAt, pixelsPerMetre, pixelsPerMetre, greys, 0});
    if (hasAlpha) put({byteMasks[0], byteMasks[1], byteMasks[2], byteMasks[3], srgb});
    for (Index grey = 0; grey < greys; ++grey) put({grey, grey, grey, 0}, 1);

    file.resize(fileBytes);
    for (Index y = 0; y < raster.height; ++y) {
        char* row = &file[pixelsAt + y * rowBytes];
        std::copy_n(raster.row(raster.height - 1 - y), raster.rowBytes(), row);
        if (raster.channels == 1) continue;
        for (Index at = 0; at < raster.rowBytes(); at += raster.channels) std::swap(row[at], row[at + 2]);
    }
    return file;
}

}  // namespace kiln::ops::codec
