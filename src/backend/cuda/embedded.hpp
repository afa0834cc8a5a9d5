// The headers that kernels may include, copied into the binary by cmake/EmbedHeaders.cmake.
#pragma once

#include <span>

namespace kiln::cuda {

struct EmbeddedHeader {
    /// Under src/, as an #include spells it.
    const char* path;
    const char* text;
};

std::span<const EmbeddedHeader> embeddedHeaders();

/// SHA-256 of all their paths and texts.
const char* embeddedHeadersDigest();

}  // namespace kiln::cuda
