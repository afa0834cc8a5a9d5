// libjpeg's error handler must not return. It throws, which unlike longjmp runs the destructors on the way.
#include <cstdio>
// jpeglib.h needs FILE, and jerror.h the options that jpeglib.h defines.
#include <jpeglib.h>
// Kept apart, so that it is not sorted first.
#include <jerror.h>

#include <algorithm>

#include "ops/image/codec/codec.hpp"

namespace kiln::ops::codec {
namespace {

using namespace std::string_view_literals;

/// One of libjpeg's two contexts, with its error handler.
template <class Context>
struct Session : Context {
    explicit Session(void (*onError)(j_common_ptr), void (*onMessage)(j_common_ptr, int)) : Context{} {
        this->err = jpeg_std_error(&errors);
        errors.error_exit = onError;
        errors.emit_message = onMessage;
    }
    Session(const Session&) = delete;
    Session& operator=(const Session&) = delete;
    ~Session() { jpeg_destroy(reinterpret_cast<j_common_ptr>(static_cast<Context*>(this))); }

    jpeg_error_mgr errors{};
};

std::string messageOf(j_common_ptr context) {
    char text[JMSG_LENGTH_MAX];
    context->err->format_message(context, text);
    return text;
}

const Encoded& fileOf(j_common_ptr context) { return *static_cast<const Encoded*>(context->client_data); }

void refuse(j_common_ptr context) {
    const Encoded& file = fileOf(context);
    switch (context->err->msg_code) {
        case JWRN_JPEG_EOF: file.refuseAsCut();
        case JERR_OUT_OF_MEMORY: throw std::bad_alloc();
        case JERR_BAD_PRECISION:
        case JERR_SOF_UNSUPPORTED:
        case JERR_CONVERSION_NOTIMPL:
            file.refuseAsUnsupported("a rare kind of JPEG (", messageOf(context), ")");
        default: file.refuseAsDamaged(messageOf(context));
    }
}

/// Some cameras leave zeros, or a few stray bytes, after a scan. More are the sign that damage has ended it
/// early.
bool hasSkippedPadding(j_common_ptr context) {
    const auto& jpeg = *reinterpret_cast<j_decompress_ptr>(context);
    const std::string_view file = fileOf(context).bytes;
    const std::size_t end = file.size() - jpeg.src->bytes_in_buffer;
    const std::size_t count = std::min<std::size_t>(end, context->err->msg_parm.i[0]);
    const std::string_view skipped = file.substr(end - count, count);
    return jpeg.input_scan_number == 0 ||
           std::ranges::count_if(skipped, [](char byte) { return byte != 0; }) < 8;
}

/// After most warnings libjpeg would make up the missing pixels. A few are for quirks of real cameras.
void refuseUnlessHarmless(j_common_ptr context, int level) {
    if (level >= 0) return;
    switch (context->err->msg_code) {
        case JWRN_ADOBE_XFORM:
        case JWRN_JFIF_MAJOR:
        case JWRN_NOT_SEQUENTIAL: return;
        case JWRN_EXTRANEOUS_DATA:
            if (hasSkippedPadding(context)) return;
            [[fallthrough]];
        default: refuse(context);
    }
}

/// Each scan takes a pass over the picture, however few bytes it has. Real files have about ten.
void limitScans(j_common_ptr context) {
    constexpr int mostScans = 500;
    if (reinterpret_cast<j_decompress_ptr>(context)->input_scan_number > mostScans)
        fileOf(context).refuseAsDamaged("it has more than ", mostScans, " scans");
}

int orientationOf(const jpeg_decompress_struct& jpeg) {
    constexpr std::string_view label = "Exif\0\0"sv;
    for (jpeg_saved_marker_ptr marker = jpeg.marker_list; marker; marker = marker->next) {
        const std::string_view block(reinterpret_cast<const char*>(marker->data), marker->data_length);
        if (block.starts_with(label)) return orientationIn(block.substr(label.size()));
    }
    return 1;
}

/// Files hold the light that each ink lets through, as Photoshop began to write them.
void convertInksToRgb(Raster& raster) {
    std::uint8_t* next = raster.samples.data();
    for (std::size_t pixel = 0; pixel < raster.samples.size(); pixel += 4) {
        const int black = raster.samples[pixel + 3];
        for (int ink = 0; ink < 3; ++ink) *next++ = (raster.samples[pixel + ink] * black + 127) / 255;
    }
    raster.channels = 3;
    raster.allocate();
}

/// Collects what libjpeg writes.
struct Destination : jpeg_destination_mgr {
    Destination() : jpeg_destination_mgr{} {
        init_destination = [](j_compress_ptr jpeg) { of(jpeg).grow(); };
        empty_output_buffer = [](j_compress_ptr jpeg) -> boolean {
            of(jpeg).grow();
            return TRUE;
        };
        term_destination = [](j_compress_ptr jpeg) {
            of(jpeg).file.resize(of(jpeg).file.size() - of(jpeg).free_in_buffer);
        };
    }

    static Destination& of(j_compress_ptr jpeg) { return *static_cast<Destination*>(jpeg->dest); }

    void grow() {
        free_in_buffer = 1 << 16;
        file.append(free_in_buffer, '\0');
        next_output_byte = reinterpret_cast<JOCTET*>(&file[file.size() - free_in_buffer]);
    }

    std::string file;
};

}  // namespace

Raster decodeJpeg(const Encoded& file) {
    Session<jpeg_decompress_struct> jpeg(refuse, refuseUnlessHarmless);
    jpeg.client_data = const_cast<Encoded*>(&file);
    jpeg_create_decompress(&jpeg);
    jpeg_progress_mgr progress{};
    progress.progress_monitor = limitScans;
    jpeg.progress = &progress;
    jpeg_mem_src(&jpeg, reinterpret_cast<const JOCTET*>(file.bytes.data()), file.bytes.size());
    jpeg_save_markers(&jpeg, JPEG_APP0 + 1, 0xFFFF);
    jpeg_read_header(&jpeg, TRUE);

    Raster raster{jpeg.image_width, jpeg.image_height};
    // A block takes at least a bit.
    file.checkSize(raster, 8 * DCTSIZE2);
    raster.orientation = orientationOf(jpeg);
    const bool hasInks = jpeg.out_color_space == JCS_CMYK;
    if (!hasInks)
        jpeg.out_color_space = file.greySuffices || jpeg.num_components == 1 ? JCS_GRAYSCALE : JCS_RGB;
    jpeg_start_decompress(&jpeg);
    raster.channels = jpeg.output_components;
    while (jpeg.output_scanline < jpeg.output_height) {
        JSAMPROW row = raster.rowToFill(jpeg.output_scanline);
        jpeg_read_scanlines(&jpeg, &row, 1);
    }
    jpeg_finish_decompress(&jpeg);
    if (hasInks) convertInksToRgb(raster);
    return raster;
}

std::string encodeJpeg(const Raster& raster) {
    const auto fail = [](j_common_ptr context) {
        core::fail(Status::runtime, "cannot encode a JPEG image: ", messageOf(context));
    };
    Session<jpeg_compress_struct> jpeg(fail, [](j_common_ptr, int) {});
    jpeg_create_compress(&jpeg);
    Destination destination;
    jpeg.dest = &destination;
    jpeg.image_width = raster.width;
    jpeg.image_height = raster.height;
    jpeg.input_components = raster.channels;
    jpeg.in_color_space = raster.channels == 1 ? JCS_GRAYSCALE : JCS_RGB;
    jpeg_set_defaults(&jpeg);
    jpeg_set_quality(&jpeg, 100, TRUE);
    jpeg_start_compress(&jpeg, TRUE);
    while (jpeg.next_scanline < jpeg.image_height) {
        auto* row = const_cast<JSAMPROW>(raster.row(jpeg.next_scanline));
        jpeg_write_scanlines(&jpeg, &row, 1);
    }
    jpeg_finish_compress(&jpeg);
    return std::move(destination.file);
}

}  // namespace kiln::ops::codec
