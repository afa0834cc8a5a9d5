#include "ops/image/files.hpp"

#include "ops/file.hpp"
#include "ops/image/pixels.hpp"
#include "ops/operators.hpp"
#include "ops/rearrange.hpp"
#include "ops/reduce.hpp"

namespace kiln::ops {
namespace {

using codec::Format;
using codec::Raster;

std::string inQuotes(const std::string& filename) { return '"' + filename + '"'; }

/// Gives `status` to a failure to open a file, which is otherwise the fault of an argument.
template <class Access>
auto failingWith(Status status, const Access& access) {
    try {
        return access();
    } catch (const core::Error& error) {
        throw core::Error(status, error.what());
    }
}

std::string firstBytesOf(const File& file, File::Offset count) {
    std::string bytes(std::min(count, file.size()), '\0');
    file.read(0, bytes.data(), bytes.size());
    return bytes;
}

/// Between an array's order and a file's, in which the channel changes fastest and the row slowest.
Array swapRowsAndChannels(const Array& image) { return swapAxes(image, 0, 2); }

Array upright(Array image, int orientation) {
    if (orientation >= 5) image = transpose(image);
    if (orientation == 3 || orientation == 4 || orientation == 7 || orientation == 8) image = flip(image, 0);
    if (orientation == 2 || orientation == 3 || orientation == 6 || orientation == 7) image = flip(image, 1);
    return image;
}

Array inForm(const Array& image, LoadAs form) {
    if (form == LoadAs::native) return image;
    const Dims& dims = image.dims();
    const auto channel = [&](Index number) { return cast(slices(image, 2, number, 1), Type::f32); };
    if (form == LoadAs::grey && dims[2] > 1)
        return 0.2989 * channel(0) + 0.587 * channel(1) + 0.114 * channel(2);
    if (form == LoadAs::colour && dims[2] == 1) return stretch(channel(0), Dims(dims[0], dims[1], 3));
    return cast(image, Type::f32);
}

void checkFits(const Array& in, const Format& format) {
    const Dims& dims = in.dims();
    if (in.isEmpty() || dims[2] == 2 || dims[2] > 4 || dims[3] > 1)
        fail(Status::size, "in is ", dims, ", but must be one image of 1, 3 or 4 channels");
    if (dims[2] == 4 && !format.holdsAlpha)
        fail(Status::size, "in has 4 channels, but ", format.name,
             " holds no alpha: save the first 3, or use PNG");
    if (std::max(dims[0], dims[1]) > format.longestSide)
        fail(Status::size, "in is ", dims, ", but ", format.name, " holds sides of up to ",
             format.longestSide);
}

void checkNative(Type type, const Format& format) {
    if (type == Type::u8 || (type == Type::u16 && format.holds16Bits)) return;
    fail(Status::type, "in is ", type, ", but ", format.name, " holds ",
         format.holds16Bits ? "u8 or u16" : "only u8", ": convert it, or use saveImage");
}

/// White is 1, 255 or 65535. Filters overshoot it, and the next range would then leave the picture black, so
/// each serves up to twice its white.
Array scaledToBytes(const Array& in) {
    checkReal(in, "in");
    const Array levels = inWorkingType(in.type() == Type::b8 ? isNonzero(in) : in);
    const Array visible = select(levels > 0, levels, filledLike(levels, 0));
    const auto largest = convert(reduceToScalar(Reduction::max, visible), Type::f64).as<double>();
    const auto toBytes = [](const Array& scaled) { return cast(clamped(scaled, 0, 255), Type::u8); };
    if (largest < 2) return toBytes(visible * 255);
    if (largest < 2 * 255) return toBytes(visible);
    if (largest < 2 * 65535) return toBytes(visible / 257);
    fail(Status::argument, "in has values of up to ", largest,
         ", but white must be 1, 255 or 65535: scale it first");
}

}  // namespace

Array loadImage(const std::string& filename, LoadAs form) {
    const Status ifUnreadable = codec::formatOfName(filename) ? Status::runtime : Status::notSupported;
    const File file = failingWith(ifUnreadable, [&] { return File::toRead(filename); });
    // A large file of another kind is refused unread.
    codec::formatOfContents({inQuotes(filename), firstBytesOf(file, codec::signatureBytes)});
    return decodeImage({inQuotes(filename), firstBytesOf(file, file.size()), form == LoadAs::grey}, form);
}

Array decodeImage(const codec::Encoded& file, LoadAs form) {
    const Raster raster = codec::formatOfContents(file).decode(file);
    const Array stored = fromHost(raster.sampleBytes == 1 ? Type::u8 : Type::u16,
                                  Dims(raster.channels, raster.width, raster.height), raster.samples.data());
    // Left pending, it would be transposed again by each kernel that reads it.
    return inForm(upright(swapRowsAndChannels(stored), raster.orientation), form).contiguous();
}

void saveImage(const std::string& filename, const Array& in, SaveAs form) {
    const Format* format = codec::formatOfName(filename);
    if (!format)
        fail(Status::notSupported, "filename is ", inQuotes(filename), ", but must end in ",
             codec::extensionNames);
    const std::string bytes = encodeImage(in, *format, form);
    failingWith(Status::runtime, [&] {
        File::replace(filename, [&](File& file) { file.write(0, bytes.data(), bytes.size()); });
    });
}

std::string encodeImage(const Array& in, const Format& format, SaveAs form) {
    checkFits(in, format);
    if (form == SaveAs::native) checkNative(in.type(), format);
    const Array samples = form == SaveAs::native ? in : scaledToBytes(in);
    const Dims& dims = in.dims();
    Raster raster{dims[1], dims[0], static_cast<int>(dims[2]), static_cast<int>(sizeOf(samples.type()))};
    raster.allocate();
    swapRowsAndChannels(samples).copyToHost(raster.samples.data());
    return format.encode(raster);
}

}  // namespace kiln::ops
