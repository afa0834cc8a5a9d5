// Kernels that users write in their device's own language.
#pragma once

#include <array>
#include <cstddef>
#include <memory>
#include <string>
#include <vector>

namespace kiln::core {

struct KernelSource {
    std::string text;
    /// As that language spells it, template arguments included.
    std::string name;
    std::vector<std::string> options;
};

/// A type, as far as a caller's can be compared with a kernel's.
struct ValueShape {
    /// The values are those of kiln_argument_kind.
    enum class Kind : unsigned { other, integer, floating, pointer };

    Kind kind;
    /// 0 for void.
    std::size_t size;
};

struct KernelParameter {
    ValueShape shape;
    // Of a pointer.
    ValueShape pointee;
    bool mayWrite;
};

/// Compiled for one device.
struct UserKernel {
    std::vector<KernelParameter> parameters;
    /// The backend's own, which keeps the code loaded.
    std::shared_ptr<const void> function;
};

struct KernelGrid {
    std::array<unsigned, 3> blocks;
    std::array<unsigned, 3> threads;
    unsigned sharedBytes;
};

struct KernelArgument {
    /// Those of a value. Without any, the argument is `array`.
    std::vector<std::byte> bytes;
    /// Null for an empty one.
    void* array = nullptr;
};

}  // namespace kiln::core
