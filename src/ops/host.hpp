// Arrays from and to the memory of a C++ container, whose type and length are known, and so are checked.
#pragma once

#include <span>

#include "ops/common.hpp"

namespace kiln::ops {

/// The element of a container: the type that it stands for, and its real size.
struct HostType {
    Type type;
    std::size_t size;
};

Array fromContainer(HostType host, const void* elements, std::size_t count, const Dims& dims);
/// Throws Status::type unless `in` has that type.
void checkHostType(const Array& in, HostType host);
void toContainer(const Array& in, HostType host, void* elements, std::size_t count);

/// A b8 may be any byte, but a `bool`, in C++ and in NumPy, may not.
void makeZeroOrOne(std::span<std::byte> booleans);

}  // namespace kiln::ops
