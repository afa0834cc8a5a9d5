// The active backend's devices and their memory. Where a device is named, -1 is the active one.
#pragma once

#include <af/defines.h>

KILN_BEGIN_C

/// Opens the active device now, instead of at its first use.
AFAPI af_err af_init(void);
/// Prints the version and a line for each device.
AFAPI af_err af_info(void);
/// The same text, to be freed with af_free_host.
AFAPI af_err af_info_string(char** str, bool verbose);
/// The buffers take 64, 10, 64 and 10 bytes.
AFAPI af_err af_device_info(char* d_name, char* d_platform, char* d_toolkit, char* d_compute);

AFAPI af_err af_get_device_count(int* num_of_devices);
AFAPI af_err af_get_dbl_support(bool* available, int device);
AFAPI af_err af_get_half_support(bool* available, int device);
/// For this thread and the active backend. On CUDA it also becomes the current device of your own calls.
AFAPI af_err af_set_device(int device);

AFAPI af_err af_get_device(int* device);
/// Runs the reductions and random draws that live arrays have pending, and waits for the device.
AFAPI af_err af_sync(int device);

/// Device memory from the pool. It can be freed with any device active.
AFAPI af_err af_alloc_device_v2(void** ptr, dim_t bytes);
AFAPI af_err af_free_device_v2(void* ptr);
AF_DEPRECATED("use af_alloc_device_v2") AFAPI af_err af_alloc_device(void** ptr, dim_t bytes);
AF_DEPRECATED("use af_free_device_v2") AFAPI af_err af_free_device(void* ptr);
/// Host memory that the active device copies at full speed.
AFAPI af_err af_alloc_pinned(void** ptr, dim_t bytes);
AFAPI af_err af_free_pinned(void* ptr);
/// Ordinary host memory.
AFAPI af_err af_alloc_host(void** ptr, dim_t bytes);
AFAPI af_err af_free_host(void* ptr);

/// "alloc" is in use or idle in the pool; "lock" is in use. Any output may be null.
AFAPI af_err af_device_mem_info(size_t* alloc_bytes, size_t* alloc_buffers, size_t* lock_bytes,
                                size_t* lock_buffers);
/// Prints `msg`, and how the device's memory is used.
AFAPI af_err af_print_mem_info(const char* msg, int device_id);
/// Returns the pool's idle memory to the device.
AFAPI af_err af_device_gc(void);
/// Allocations are rounded up to a multiple of the step.
AFAPI af_err af_set_mem_step_size(size_t step_bytes);
AFAPI af_err af_get_mem_step_size(size_t* step_bytes);

/// Takes over device memory, which Kiln then frees.
AFAPI af_err af_device_array(af_array* arr, void* data, unsigned ndims, const dim_t* dims, af_dtype type);
/// Dense memory that no other array reads, locked; null for an empty array.
AFAPI af_err af_get_device_ptr(void** ptr, af_array arr);
/// A locked buffer keeps its address, and outlives its handles, until it is unlocked.
AFAPI af_err af_lock_array(af_array arr);
AFAPI af_err af_unlock_array(af_array arr);
AFAPI af_err af_is_locked_array(bool* res, af_array arr);
AF_DEPRECATED("use af_lock_array") AFAPI af_err af_lock_device_ptr(af_array arr);
AF_DEPRECATED("use af_unlock_array") AFAPI af_err af_unlock_device_ptr(af_array arr);

/// Where compiled kernels are kept. KILN_KERNEL_CACHE wins over `path` unless `override_env` is set.
AFAPI af_err af_set_kernel_cache_directory(const char* path, int override_env);
/// With a null `path`, sets `length` to the number of characters. Otherwise `length` is the size of `path`,
/// and a terminator is written if there is room for it.
AFAPI af_err af_get_kernel_cache_directory(size_t* length, char* path);

KILN_END_C

#ifdef __cplusplus
namespace af {

/// Prints the version and a line for each device.
AFAPI void info();
/// The same text, to be freed with `freeHost`.
AFAPI const char* infoString(bool verbose = false);
/// Describes the active device. The buffers take 64, 10, 64 and 10 bytes.
AFAPI void deviceInfo(char* d_name, char* d_platform, char* d_toolkit, char* d_compute);

AFAPI int getDeviceCount();
AFAPI bool isDoubleAvailable(int device);
AFAPI bool isHalfAvailable(int device);
/// The device, counted from 0, on which this thread makes new arrays.
AFAPI void setDevice(int device);
AFAPI int getDevice();
/// Runs the reductions and random draws that live arrays have pending, and waits for the device.
AFAPI void sync(int device = -1);

/// Device memory from the pool. It can be freed with any device active.
AFAPI void* allocV2(size_t bytes);
AFAPI void freeV2(const void* ptr);
AF_DEPRECATED("use af::allocV2") AFAPI void* alloc(size_t elements, dtype type);
template <typename T>
AF_DEPRECATED("use af::allocV2")
T* alloc(size_t elements);
AF_DEPRECATED("use af::freeV2") AFAPI void free(const void* ptr);

/// Host memory that the active device copies at full speed.
AFAPI void* pinned(size_t elements, dtype type);
template <typename T>
T* pinned(size_t elements);
AFAPI void freePinned(const void* ptr);

/// Ordinary host memory.
AFAPI void* allocHost(size_t elements, dtype type);
template <typename T>
T* allocHost(size_t elements);
/// Frees that, and what `array::host`, `infoString` and `toString` give.
AFAPI void freeHost(const void* ptr);

/// "alloc" is in use or idle in the pool; "lock" is in use. Any output may be null.
AFAPI void deviceMemInfo(size_t* alloc_bytes, size_t* alloc_buffers, size_t* lock_bytes,
                         size_t* lock_buffers);
/// Prints `msg`, and how the device's memory is used.
AFAPI void printMemInfo(const char* msg = nullptr, int device_id = -1);
/// Returns the pool's idle memory to the device.
AFAPI void deviceGC();
/// Allocations are rounded up to a multiple of the step.
AFAPI void setMemStepSize(size_t size);
AFAPI size_t getMemStepSize();

}  // namespace af
#endif
