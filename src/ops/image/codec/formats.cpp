#include "ops/image/codec/formats.hpp"

#include <algorithm>
#include <filesystem>
#include <locale>

namespace kiln::ops::codec {
namespace {

using namespace std::string_view_literals;

#ifdef KILN_HAS_IMAGE_LIBRARIES
constexpr Format png{"PNG", decodePng, encodePng, true, true, INT32_MAX};
constexpr Format jpeg{"JPEG", decodeJpeg, encodeJpeg, false, false, 65500};
#else
constexpr Format png{};
constexpr Format jpeg{};
#endif
constexpr Format bmp{"BMP", decodeBmp, encodeBmp, true, false, INT32_MAX};
constexpr Format netpbm{"PGM or PPM", decodeNetpbm, encodeNetpbm, false, true, INT32_MAX};

constexpr std::pair<std::string_view, const Format*> extensions[] = {
    {".png", &png}, {".jpg", &jpeg},   {".jpeg", &jpeg},  {".jpe", &jpeg},  {".jfif", &jpeg},
    {".bmp", &bmp}, {".pgm", &netpbm}, {".ppm", &netpbm}, {".pnm", &netpbm}};

constexpr std::pair<std::string_view, const Format*> signatures[] = {
    {"\x89PNG", &png}, {"\xFF\xD8", &jpeg}, {"BM", &bmp},   {"P2", &netpbm},
    {"P3", &netpbm},   {"P5", &netpbm},     {"P6", &netpbm}};

/// A question mark stands for any byte.
constexpr std::pair<std::string_view, const char*> otherSignatures[] = {{"II*\0"sv, "a TIFF"},
                                                                        {"MM\0*"sv, "a TIFF"},
                                                                        {"II+\0"sv, "a TIFF"},
                                                                        {"MM\0+"sv, "a TIFF"},
                                                                        {"GIF8", "a GIF"},
                                                                        {"RIFF????WEBP", "a WebP"},
                                                                        {"????ftypavi", "an AVIF"},
                                                                        {"????ftyphe", "a HEIC"},
                                                                        {"????ftypmif1", "a HEIF"},
                                                                        {"????jP  ", "a JPEG 2000"},
                                                                        {"\xFF\x4F\xFF\x51", "a JPEG 2000"},
                                                                        {"????JXL ", "a JPEG XL"},
                                                                        {"\xFF\x0A", "a JPEG XL"},
                                                                        {"8BPS", "a Photoshop"},
                                                                        {"v/1\x01", "an OpenEXR"},
                                                                        {"#?RADIANCE", "a Radiance HDR"},
                                                                        {"\0\0\1\0"sv, "an ICO"},
                                                                        {"P1", "a PBM"},
                                                                        {"P4", "a PBM"},
                                                                        {"P7", "a PAM"},
                                                                        {"%PDF", "a PDF"},
                                                                        {"<svg", "an SVG"},
                                                                        {"<?xml", "an SVG or XML"}};

bool startsLike(std::string_view bytes, std::string_view signature) {
    return std::ranges::equal(signature, bytes.substr(0, signature.size()),
                              [](char wanted, char found) { return wanted == '?' || wanted == found; });
}

}  // namespace

bool isBuiltIn() { return png.name != nullptr; }

void checkBuiltIn() {
    if (!isBuiltIn())
        core::fail(Status::notConfigured,
                   "image files were not built in: install libpng and libjpeg, and build Kiln again");
}

const Format& formatOfContents(const Encoded& file) {
    checkBuiltIn();
    if (file.bytes.empty()) core::fail(Status::runtime, file.name, " is empty");
    for (const auto& [signature, format] : signatures) {
        if (file.bytes.starts_with(signature)) return *format;
    }
    for (const auto& [signature, kind] : otherSignatures) {
        if (startsLike(file.bytes, signature)) file.refuseAsUnsupported(kind, " file");
    }
    core::fail(Status::notSupported, file.name, " is not a ", formatNames, " file");
}

const Format* formatOfName(const std::string& filename) {
    checkBuiltIn();
    std::string given = std::filesystem::path(filename).extension();
    for (char& letter : given) letter = std::tolower(letter, std::locale::classic());
    for (const auto& [extension, format] : extensions) {
        if (given == extension) return format;
    }
    return nullptr;
}

}  // namespace kiln::ops::codec
