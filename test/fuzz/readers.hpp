// The file readers, in the form that both libFuzzer and the seeded mutation test drive.
#pragma once

#include <filesystem>
#include <ostream>
#include <stdexcept>
#include <string>
#include <string_view>
#include <vector>

#include "support/files.hpp"

namespace kiln::fuzz {

using test::contentsOf;
using test::overwrite;

struct Reader {
    const char* name;
    /// Inputs that the reader accepts, to be mutated.
    std::vector<std::string> (*seeds)();
    /// Whether the reader accepted the input. Throws if it has broken a promise.
    bool (*read)(std::string_view input);
};

inline std::ostream& operator<<(std::ostream& out, const Reader& reader) { return out << reader.name; }

extern const Reader arrayFile, csv, imageFile, kernelCache, npyFile;

inline std::vector<Reader> everyReader() {
    return {
        arrayFile, csv, kernelCache, npyFile,
#ifdef KILN_HAS_IMAGE_LIBRARIES
        imageFile,
#endif
    };
}

inline void require(bool holds, const char* promise) {
    if (!holds) throw std::logic_error(std::string("broken promise: ") + promise);
}

}  // namespace kiln::fuzz
