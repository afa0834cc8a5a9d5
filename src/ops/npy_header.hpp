// What precedes the elements in a .npy file. The format's definition is NumPy's module numpy.lib.format.
#pragma once

#include <bit>
#include <string>

#include "ops/common.hpp"
#include "ops/file.hpp"

namespace kiln::ops::npy {

/// Which axis is the fastest: the first, as in Kiln, or the last.
enum class Order { fortran, c };

struct Header {
    Type type;
    std::endian byteOrder;
    Order order;
    Dims dims;
    /// The length of NumPy's shape. Further extents are 1.
    int rank;
};

struct Contents {
    Header header;
    File::Offset elements;
};

/// Refuses the file unless it holds a whole array of a kind that Kiln has.
Contents examine(const File& file);
/// The bytes that numpy.save begins with. Throws Status::type for a type that NumPy lacks.
std::string encode(const Header& header);

}  // namespace kiln::ops::npy
