#include "picture.hpp"

#include <arrayfire.h>

#include <array>
#include <cerrno>
#include <cmath>
#include <cstring>
#include <filesystem>
#include <fstream>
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
    const af::array stored = af::loadImageNative(path.c_str());
    af::array levels = stored.as(f32) / (stored.type() == u16 ? 257 : 1);
    if (levels.dims(2) == 1) levels = af::tile(levels, 1, 1, Picture::channels);
    if (levels.dims(2) == 4) {
        const af::array opacity = af::tile(levels.slice(3), 1, 1, Picture::channels) / 255;
        levels = 255 - (255 - levels.slices(0, 2)) * opacity;
    }
    Picture picture{static_cast<int>(levels.dims(1)), static_cast<int>(levels.dims(0)),
                    std::vector<unsigned char>(levels.elements())};
    af::reorder(af::round(levels).as(u8), 2, 1, 0).host(picture.samples.data());
    return picture;
}

void checkWritable(const std::string& path) {
    const bool existed = std::filesystem::exists(std::filesystem::symlink_status(path));
    if (!std::ofstream(path, std::ios::app))
        throw std::runtime_error("cannot write " + path + ": " + std::strerror(errno));
    if (!existed) std::filesystem::remove(path);
}

void writePng(const Picture& picture, const std::string& path) {
    const af::array samples(Picture::channels, picture.width, picture.height, picture.samples.data());
    af::saveImageNative(path.c_str(), af::reorder(samples, 2, 1, 0));
}

}  // namespace fit_image
