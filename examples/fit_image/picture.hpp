#pragma once

#include <string>
#include <vector>

namespace fit_image {

struct Picture {
    static constexpr int channels = 3;

    int width = 0;
    int height = 0;
    /// Red, green and blue of each pixel, row by row from the top.
    std::vector<unsigned char> samples;
};

/// Shapes with sharp edges, filled with stripes, rings and checks.
Picture generatePicture();

// These throw the cause of a failure.

/// As a viewer would show it on white.
Picture readPicture(const std::string& path);
/// Leaves the file as it is.
void checkWritable(const std::string& path);
void writePng(const Picture& picture, const std::string& path);

}  // namespace fit_image
