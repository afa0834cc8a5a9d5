// CUDA kernels of your own, with no need for nvcc or CUDA's headers. See docs/extending.md.
#pragma once

#include <af/array.h>
#include <af/defines.h>

/// Release each one once, with kiln_release_cuda_kernel.
typedef void* kiln_cuda_kernel;

/// What an argument is. It is checked against the kernel's parameter.
typedef enum {
    /// A struct, or whatever else only its size can be checked of.
    KILN_ARGUMENT_OTHER = 0,
    KILN_ARGUMENT_INTEGER = 1,
    KILN_ARGUMENT_FLOATING = 2,
    KILN_ARGUMENT_POINTER = 3,
    /// `value` is an af_array, which the kernel only reads.
    KILN_ARGUMENT_CONST_ARRAY = 4,
    /// `value` is an af_array, which the kernel may write.
    KILN_ARGUMENT_ARRAY = 5
} kiln_argument_kind;

typedef struct {
    kiln_argument_kind kind;
    const void* value;
    size_t size;
} kiln_argument;

KILN_BEGIN_C

/// See kiln::CudaKernel.
AFAPI af_err kiln_create_cuda_kernel(kiln_cuda_kernel* out, const char* source, const char* name,
                                     const char* const* options, unsigned option_count);
/// `grid` and `block` have three extents each.
AFAPI af_err kiln_launch_cuda_kernel(kiln_cuda_kernel kernel, const dim_t* grid, const dim_t* block,
                                     size_t shared_bytes, const kiln_argument* arguments, unsigned count);

AFAPI af_err kiln_release_cuda_kernel(kiln_cuda_kernel kernel);

KILN_END_C

#ifdef __cplusplus
#include <af/dim4.hpp>
#include <memory>
#include <string>
#include <type_traits>
#include <vector>

namespace kiln {

/// A grid of blocks of threads, each along up to three axes.
struct Launch {
    Launch(const af::dim4& blocks, const af::dim4& threads, size_t dynamicSharedBytes = 0)
        : grid(blocks), block(threads), sharedBytes(dynamicSharedBytes) {}

    /// A thread for each of `count` items, and a few more to fill the last block.
    static Launch over(dim_t count, dim_t threads = 256) {
        return Launch(threads > 0 ? (count + threads - 1) / threads : 0, threads);
    }

    af::dim4 grid;
    af::dim4 block;
    size_t sharedBytes;
};

/// A kernel that is compiled from source at run time. Any thread may launch one, on any CUDA device.
class AFAPI CudaKernel {
public:
    /// Compiles for the active CUDA device. `name` is that of a __global__ function, such as "blur" or
    /// "ops::scale<float>", and `options` are NVRTC's. An error carries the compiler's log.
    CudaKernel(const std::string& source, const std::string& name,
               const std::vector<std::string>& options = std::vector<std::string>());

    /// Queues the kernel in order with Kiln's other work. An array is passed as a pointer to its dense
    /// elements. Unless that points to const, the array is first given memory that no other array shares.
    template <class... Arguments>
    void operator()(const Launch& shape, Arguments&&... arguments) const {
        std::vector<af::array> held;
        held.reserve(sizeof...(arguments));
        launch(shape, {describe(std::forward<Arguments>(arguments), held)...});
    }

    /// The same, for a list that is put together at run time.
    void launch(const Launch& shape, const std::vector<kiln_argument>& arguments) const;

private:
    static kiln_argument describe(af::array& array, std::vector<af::array>&) {
        return {KILN_ARGUMENT_ARRAY, array.get(), 0};
    }
    static kiln_argument describe(const af::array& array, std::vector<af::array>&) {
        return {KILN_ARGUMENT_CONST_ARRAY, array.get(), 0};
    }
    static kiln_argument describe(const af::array::array_proxy& part, std::vector<af::array>& held) {
        held.push_back(part);
        return {KILN_ARGUMENT_CONST_ARRAY, held.back().get(), 0};
    }
    template <class T>
    static kiln_argument describe(const T& value, std::vector<af::array>&) {
        static_assert(std::is_trivially_copy_constructible<T>::value,
                      "a kernel takes arrays and plain values");
        return {std::is_floating_point<T>::value                                      ? KILN_ARGUMENT_FLOATING
                : std::is_integral<T>::value || std::is_enum<T>::value                ? KILN_ARGUMENT_INTEGER
                : std::is_pointer<T>::value || std::is_same<T, std::nullptr_t>::value ? KILN_ARGUMENT_POINTER
                                                                                      : KILN_ARGUMENT_OTHER,
                &value, sizeof(T)};  // NOLINT(bugprone-sizeof-expression): it may be a pointer
    }

    std::shared_ptr<void> kernel_;
};

}  // namespace kiln
#endif
