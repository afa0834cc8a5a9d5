// Loading an image of any format. libpng and libjpeg have fuzzers of their own, but Kiln itself reads BMP,
// PGM, PPM, palettes and Exif blocks.
#include <arrayfire.h>

#include <cstring>
#include <optional>

#include "fuzz/readers.hpp"
#include "image/sample_files.hpp"
#include "support/scratch_directory.hpp"

namespace kiln::fuzz {
namespace {

std::optional<af::array> load(std::string_view input) {
    static const test::ScratchDirectory scratch;
    static const std::string path = scratch.path() / "image";
    overwrite(path, input);
    try {
        return af::loadImageNative(path.c_str());
    } catch (af::exception& error) {
        require(error.err() == AF_ERR_RUNTIME || error.err() == AF_ERR_NOT_SUPPORTED,
                "an error has the documented code");
        require(std::strstr(error.what(), path.c_str()) != nullptr, "an error names the file");
        return std::nullopt;
    }
}

bool read(std::string_view input) {
    const std::optional<af::array> image = load(input);
    if (!image) return false;
    const dim_t channels = image->dims(2);
    require(!image->isempty() && (channels == 1 || channels == 3 || channels == 4) &&
                (image->type() == u8 || image->type() == u16),
            "an image has the documented form");
    // The last sample of a text cannot show that it is whole.
    if (input.starts_with("P")) return true;
    const std::optional<af::array> shorter = load(input.substr(0, input.size() - 1));
    require(!shorter || af::allTrue<bool>(*shorter == *image), "a cut that loses pixels is noticed");
    return true;
}

std::vector<std::string> seeds() {
    using namespace test::samples;
    af::setBackend(AF_BACKEND_CPU);
    std::vector<std::string> files{progressiveJpeg()};
    for (int orientation = 1; orientation <= 8; ++orientation)
        files.push_back(withExif(cmykJpeg(), exif(orientation, orientation % 2 == 0)));
    for (const Sample& sample : losslessSamples()) files.push_back(sample.file);
    return files;
}

}  // namespace

const Reader imageFile{"image_file", seeds, read};

}  // namespace kiln::fuzz
