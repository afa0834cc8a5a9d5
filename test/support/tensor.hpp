// Another library's side of DLPack, written against DLPack's own header.
#pragma once

#include <dlpack/dlpack.h>

#include <memory>
#include <vector>

#include "support/support.hpp"

namespace kiln::test {

/// A tensor of s32 on the active backend, which counts the calls of its deleter.
class Offered {
public:
    /// `memory` is in the order of its addresses. No strides mean row-major.
    Offered(const Host& memory, std::vector<std::int64_t> shape, std::vector<std::int64_t> strides = {},
            std::size_t first = 0)
        : memory_(memory.upload()), shape_(std::move(shape)), strides_(std::move(strides)) {
        const bool onGpu = af::getActiveBackend() == AF_BACKEND_CUDA;
        managed.dl_tensor = {.data = memory_.device<int>(),
                             .device = {onGpu ? kDLCUDA : kDLCPU, 0},
                             .ndim = static_cast<int>(shape_.size()),
                             .dtype = {kDLInt, 32, 1},
                             .shape = shape_.data(),
                             .strides = strides_.empty() ? nullptr : strides_.data(),
                             .byte_offset = first * sizeof(int)};
        managed.manager_ctx = this;
        managed.deleter = [](DLManagedTensor* self) {
            ++static_cast<Offered*>(self->manager_ctx)->deletions;
        };
    }
    Offered(const Offered&) = delete;
    Offered& operator=(const Offered&) = delete;
    ~Offered() { memory_.unlock(); }

    /// What its owner sees, and can write.
    af::array& memory() { return memory_; }

    DLManagedTensor managed{};
    int deletions = 0;

private:
    af::array memory_;
    std::vector<std::int64_t> shape_;
    std::vector<std::int64_t> strides_;
};

struct CallDeleter {
    void operator()(DLManagedTensor* tensor) const { tensor->deleter(tensor); }
};
using Taken = std::unique_ptr<DLManagedTensor, CallDeleter>;

}  // namespace kiln::test
