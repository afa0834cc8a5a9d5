// stb and libexif parse the pictures of examples/fit_image. Its own part is to turn them as their Exif block
// says, so the input is that block, inside a sound JPEG file.
#include <stb_image_write.h>

#include <array>

#include "fuzz/readers.hpp"
#include "picture.hpp"
#include "support/scratch_directory.hpp"

namespace kiln::fuzz {
namespace {

using fit_image::Picture;

Picture readWith(std::string_view exif) {
    static const test::ScratchDirectory scratch;
    static const std::string jpeg = [] {
        std::array<unsigned char, 6> greys{0, 40, 90, 150, 200, 250};
        const std::string plain = scratch.path() / "plain.jpg";
        stbi_write_jpg(plain.c_str(), 3, 2, 1, greys.data(), 100);
        return contentsOf(plain);
    }();
    std::string segment = std::string("\xFF\xE1..Exif\0\0", 10).append(exif.substr(0, 65000));
    segment[2] = static_cast<char>((segment.size() - 2) / 256);
    segment[3] = static_cast<char>((segment.size() - 2) % 256);
    const std::string path = scratch.path() / "turned.jpg";
    overwrite(path, std::string(jpeg).insert(2, segment));
    return fit_image::readPicture(path);
}

Picture transposed(const Picture& in, bool mirrors) {
    Picture out{in.height, in.width, {}};
    for (int x = 0; x < in.width; ++x) {
        for (int y = 0; y < in.height; ++y) {
            const auto pixel =
                in.samples.begin() + Picture::channels * ((mirrors ? in.height - 1 - y : y) * in.width + x);
            out.samples.insert(out.samples.end(), pixel, pixel + Picture::channels);
        }
    }
    return out;
}

/// Accepts a block that turns the picture.
bool read(std::string_view input) {
    static const Picture upright = readWith("");
    const Picture shown = readWith(input);
    const auto isShown = [&](const Picture& picture) {
        return picture.width == shown.width && picture.height == shown.height &&
               picture.samples == shown.samples;
    };
    Picture turned = upright;
    for (int quarters = 0; quarters < 4; ++quarters) {
        if (isShown(turned) || isShown(transposed(turned, false))) return !isShown(upright);
        turned = transposed(turned, true);
    }
    throw std::logic_error("broken promise: a picture is only turned or mirrored");
}

std::vector<std::string> seeds() {
    std::vector<std::string> blocks;
    for (char turn = 2; turn <= 8; ++turn) {
        // A TIFF header, and a directory with one entry, in each byte order.
        blocks.push_back(
            {'I', 'I', 42, 0, 8, 0, 0, 0, 1, 0, 0x12, 1, 3, 0, 1, 0, 0, 0, turn, 0, 0, 0, 0, 0, 0, 0});
        blocks.push_back(
            {'M', 'M', 0, 42, 0, 0, 0, 8, 0, 1, 1, 0x12, 0, 3, 0, 0, 0, 1, 0, turn, 0, 0, 0, 0, 0, 0});
    }
    return blocks;
}

}  // namespace

const Reader orientation{"orientation", seeds, read};

}  // namespace kiln::fuzz
