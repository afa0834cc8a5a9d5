#pragma once

#include "backend/cuda/jit/fields.hpp"
#include "core/error.hpp"

namespace kiln::cuda {

/// The bytes of a generated program, laid out as the compiler lays out its members.
class ProgramBytes {
public:
    ProgramBytes(const core::Kernel& kernel, const Variant& variant) {
        forEachField(kernel, variant, [&](const Field& field) {
            size_ = (size_ + field.size - 1) & ~(field.size - 1);
            if (size_ + field.size > sizeof bytes_)
                core::fail(core::Status::internal, "a kernel has too many arguments");
            std::memcpy(bytes_ + size_, field.value, field.size);
            size_ += field.size;
        });
    }

    void* data() { return bytes_; }
    /// Without the padding at the end.
    std::size_t size() const { return size_; }

private:
    alignas(16) std::byte bytes_[4096];
    std::size_t size_ = 0;
};

}  // namespace kiln::cuda
