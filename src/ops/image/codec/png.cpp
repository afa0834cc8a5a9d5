// libpng's error handler must not return. It throws, which unlike longjmp runs the destructors on the way.
#include <png.h>

#include <bit>

#include "ops/image/codec/codec.hpp"

namespace kiln::ops::codec {
namespace {

constexpr bool swapsBytes = std::endian::native == std::endian::little;

void ignoreWarning(png_structp /*png*/, const char* /*message*/) {}

class Reader {
public:
    explicit Reader(const Encoded& file) : file_(file) {}
    Reader(const Reader&) = delete;
    Reader& operator=(const Reader&) = delete;
    ~Reader() { png_destroy_read_struct(&png_, &info_, nullptr); }

    Raster read() {
        readHeader();
        Raster raster{png_get_image_width(png_, info_), png_get_image_height(png_, info_)};
        constexpr double bestDeflation = 1032;
        const int pixelBits = png_get_bit_depth(png_, info_) * png_get_channels(png_, info_);
        file_.checkSize(raster, bestDeflation * 8 / pixelBits);

        const bool hasPalette = png_get_color_type(png_, info_) == PNG_COLOR_TYPE_PALETTE;
        hasPalette ? png_set_packing(png_) : askForWholeSamples();
        const int passes = png_set_interlace_handling(png_);
        png_read_update_info(png_, info_);
        raster.channels = png_get_channels(png_, info_);
        raster.sampleBytes = png_get_bit_depth(png_, info_) / 8;
        for (int pass = 0; pass < passes; ++pass) {
            for (Index y = 0; y < raster.height; ++y) png_read_row(png_, raster.rowToFill(y), nullptr);
        }
        png_read_end(png_, info_);

        if (hasPalette) applyPalette(raster, palette(), file_);
        raster.orientation = orientationIn(exif());
        return raster;
    }

private:
    void readHeader() {
        const auto refuse = [](png_structp png, const char* cause) {
            static_cast<Reader*>(png_get_error_ptr(png))->file_.refuseAsDamaged(cause);
        };
        png_ = png_create_read_struct(PNG_LIBPNG_VER_STRING, this, refuse, ignoreWarning);
        info_ = png_create_info_struct(png_);
        if (!info_) throw std::bad_alloc();
        png_set_read_fn(png_, this, [](png_structp png, png_bytep target, std::size_t count) {
            static_cast<Reader*>(png_get_io_ptr(png))
                ->take(static_cast<Index>(count))
                .copy(reinterpret_cast<char*>(target), count);
        });
        png_set_user_limits(png_, PNG_UINT_31_MAX, PNG_UINT_31_MAX);
        // Texts and profiles are not used, and could inflate to any size.
        png_set_keep_unknown_chunks(png_, PNG_HANDLE_CHUNK_NEVER, nullptr, -1);
        png_set_keep_unknown_chunks(png_, PNG_HANDLE_CHUNK_AS_DEFAULT,
                                    reinterpret_cast<png_const_bytep>("eXIf"), 1);
        png_set_chunk_malloc_max(png_, file_.bytes.size());
        png_read_info(png_, info_);
    }

    std::string_view take(Index count) {
        const std::string_view bytes = file_.part(position_, count);
        position_ += count;
        // libpng allocates the length that some chunks declare before it reads them.
        if ((png_get_io_state(png_) & PNG_IO_CHUNK_HDR) != 0)
            file_.part(position_, numberIn(bytes.substr(0, 4), ByteOrder::big));
        return bytes;
    }

    void askForWholeSamples() {
        png_set_expand(png_);
        const bool hasAlpha = (png_get_color_type(png_, info_) & PNG_COLOR_MASK_ALPHA) != 0;
        if (hasAlpha || png_get_valid(png_, info_, PNG_INFO_tRNS) != 0) png_set_gray_to_rgb(png_);
        if (swapsBytes) png_set_swap(png_);
    }

    std::vector<Colour> palette() const {
        png_colorp colours = nullptr;
        png_bytep alphas = nullptr;
        int count = 0;
        int alphaCount = 0;
        png_get_PLTE(png_, info_, &colours, &count);
        png_get_tRNS(png_, info_, &alphas, &alphaCount, nullptr);
        std::vector<Colour> result(count);
        for (int i = 0; i < count; ++i)
            result[i] = {colours[i].red, colours[i].green, colours[i].blue,
                         i < alphaCount ? alphas[i] : png_byte{255}};
        return result;
    }

    std::string_view exif() const {
        png_bytep bytes = nullptr;
        png_uint_32 count = 0;
        png_get_eXIf_1(png_, info_, &count, &bytes);
        return {reinterpret_cast<const char*>(bytes), count};
    }

    const Encoded& file_;
    Index position_ = 0;
    png_structp png_ = nullptr;
    png_infop info_ = nullptr;
};

struct Writer {
    Writer() = default;
    Writer(const Writer&) = delete;
    Writer& operator=(const Writer&) = delete;
    ~Writer() { png_destroy_write_struct(&png, &info); }

    static void fail(png_structp /*png*/, const char* cause) {
        core::fail(Status::runtime, "cannot encode a PNG image: ", cause);
    }

    png_structp png = png_create_write_struct(PNG_LIBPNG_VER_STRING, nullptr, fail, ignoreWarning);
    png_infop info = png_create_info_struct(png);
};

}  // namespace

Raster decodePng(const Encoded& file) { return Reader(file).read(); }

std::string encodePng(const Raster& raster) {
    const Writer writer;
    if (!writer.info) throw std::bad_alloc();
    png_structp png = writer.png;
    std::string file;
    const auto append = [](png_structp from, png_bytep bytes, std::size_t count) {
        static_cast<std::string*>(png_get_io_ptr(from))->append(reinterpret_cast<const char*>(bytes), count);
    };
    png_set_write_fn(png, &file, append, [](png_structp) {});
    png_set_user_limits(png, PNG_UINT_31_MAX, PNG_UINT_31_MAX);

    const int colourType =
        (raster.channels >= 3 ? PNG_COLOR_MASK_COLOR : 0) | (raster.channels == 4 ? PNG_COLOR_MASK_ALPHA : 0);
    png_set_IHDR(png, writer.info, raster.width, raster.height, 8 * raster.sampleBytes, colourType,
                 PNG_INTERLACE_NONE, PNG_COMPRESSION_TYPE_DEFAULT, PNG_FILTER_TYPE_DEFAULT);
    png_write_info(png, writer.info);
    if (swapsBytes) png_set_swap(png);
    for (Index y = 0; y < raster.height; ++y) png_write_row(png, raster.row(y));
    png_write_end(png, nullptr);
    return file;
}

}  // namespace kiln::ops::codec
