#include "picture.hpp"

#include <libexif/exif-data.h>
#include <stb_image.h>
#include <stb_image_write.h>

#include <array>
#include <cerrno>
#include <cmath>
#include <cstdio>
#include <cstring>
#include <filesystem>
#include <fstream>
#include <memory>
#include <stdexcept>

namespace fit_image {
namespace {

using Colour = std::array<double, Picture::channels>;

Colour colourAt(double x, double y) {
    if (const double radius = std::hypot(x - 0.32, y - 0.34); radius < 0.23) {
        const double ring = 0.15 * std::sin(110 * radius);
        return {0.8 + ring, 0.45 + ring, 0.1};
    }
    if (x > 0.56 && x < 0.92 && y > 0.14 && y < 0.5) {
        const bool isLight =
            (static_cast<int>((x - 0.56) / 0.06) + static_cast<int>((y - 0.14) / 0.06)) % 2 == 0;
        return isLight ? Colour{0.95, 0.95, 0.85} : Colour{0.1, 0.1, 0.15};
    }
    if (y < 0.93 && y > 0.56 + std::abs(x - 0.55)) return {0.1, 0.6 + 0.25 * std::sin(90 * x + 40 * y), 0.3};
    const double weave = 0.08 * std::sin(70 * x) * std::sin(70 * y);
    return {0.15 + 0.3 * x + weave, 0.25 + weave, 0.85 - 0.4 * y + weave};
}

[[noreturn]] void fail(const char* action, const std::string& path, const std::string& cause) {
    throw std::runtime_error("cannot " + (action + (' ' + path)) + ": " + cause);
}

/// How a camera was held, from 1 for upright to 8.
int orientationOf(const std::string& path) {
    const std::unique_ptr<ExifData, void (*)(ExifData*)> exif(exif_data_new_from_file(path.c_str()),
                                                              exif_data_unref);
    const ExifEntry* entry =
        exif ? exif_content_get_entry(exif->ifd[EXIF_IFD_0], EXIF_TAG_ORIENTATION) : nullptr;
    return entry != nullptr && entry->size >= 2
               ? exif_get_short(entry->data, exif_data_get_byte_order(exif.get()))
               : 1;
}

Picture asShown(const unsigned char* rgba, int width, int height, int orientation) {
    const bool transposes = orientation >= 5 && orientation <= 8;
    const bool mirrorsX = orientation == 2 || orientation == 3 || orientation == 7 || orientation == 8;
    const bool mirrorsY = orientation == 3 || orientation == 4 || orientation == 6 || orientation == 7;
    Picture picture{transposes ? height : width, transposes ? width : height, {}};
    for (int row = 0; row < picture.height; ++row) {
        for (int column = 0; column < picture.width; ++column) {
            const int x = transposes ? row : column;
            const int y = transposes ? column : row;
            const unsigned char* pixel = rgba + 4 * (std::ptrdiff_t{mirrorsY ? height - 1 - y : y} * width +
                                                     (mirrorsX ? width - 1 - x : x));
            for (int channel = 0; channel < Picture::channels; ++channel)
                picture.samples.push_back(255 - ((255 - pixel[channel]) * pixel[3] + 127) / 255);
        }
    }
    return picture;
}

}  // namespace

Picture generatePicture() {
    constexpr int side = 256;
    Picture picture{side, side, {}};
    for (int row = 0; row < side; ++row) {
        for (int column = 0; column < side; ++column) {
            for (const double level : colourAt((column + 0.5) / side, (row + 0.5) / side))
                picture.samples.push_back(static_cast<unsigned char>(std::lround(255 * level)));
        }
    }
    return picture;
}

Picture readPicture(const std::string& path) {
    const std::unique_ptr<FILE, int (*)(FILE*)> file(std::fopen(path.c_str(), "rb"), std::fclose);
    if (!file) fail("read", path, std::strerror(errno));
    int width = 0;
    int height = 0;
    const std::unique_ptr<unsigned char, void (*)(void*)> rgba(
        stbi_load_from_file(file.get(), &width, &height, nullptr, STBI_rgb_alpha), stbi_image_free);
    if (std::ferror(file.get()) != 0) fail("read", path, std::strerror(errno));
    if (!rgba)
        fail("read", path, std::string("it is no whole PNG or JPEG file (") + stbi_failure_reason() + ")");
    return asShown(rgba.get(), width, height, orientationOf(path));
}

void checkWritable(const std::string& path) {
    const bool existed = std::filesystem::exists(std::filesystem::symlink_status(path));
    if (!std::ofstream(path, std::ios::app)) fail("write", path, std::strerror(errno));
    if (!existed) std::filesystem::remove(path);
}

void writePng(const Picture& picture, const std::string& path) {
    // stb's own file output does not notice a full disk.
    std::ofstream file(path, std::ios::binary);
    const auto append = [](void* stream, void* bytes, int count) {
        static_cast<std::ofstream*>(stream)->write(static_cast<const char*>(bytes), count);
    };
    const int isEncoded = stbi_write_png_to_func(append, &file, picture.width, picture.height,
                                                 Picture::channels, picture.samples.data(), 0);
    file.close();
    if (isEncoded == 0 || !file) fail("write", path, std::strerror(errno));
}

}  // namespace fit_image
