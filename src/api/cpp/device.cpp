// af/backend.h, af/device.h, af/util.h and kiln/kiln.h
#include <limits>

#include "api/cpp/call.hpp"
#include "core/explain.hpp"

using namespace kiln;
using namespace kiln::api;

namespace af {
namespace {

void* allocate(const char* name, af_err (*allocator)(void**, dim_t), size_t count, dtype type) {
    const dim_t bytes = checked(name, [&] {
        const size_t size = sizeOf(typeOf(type));
        if (count > std::numeric_limits<dim_t>::max() / size) {
            fail(Status::noMemory, "cannot allocate ", count, " elements of ", typeOf(type),
                 ": the size overflows");
        }
        return static_cast<dim_t>(count) * static_cast<dim_t>(size);
    });
    return query(name, allocator, bytes);
}

void* allocateOnDevice(const char* name, size_t count, dtype type) {
    return allocate(name, af_alloc_device_v2, count, type);
}

}  // namespace

void setBackend(Backend bknd) { CALL(af_set_backend(bknd)); }
Backend getActiveBackend() { return QUERY(af_get_active_backend); }
unsigned getBackendCount() { return QUERY(af_get_backend_count); }
int getAvailableBackends() { return QUERY(af_get_available_backends); }
Backend getBackendId(const array& in) { return QUERY(af_get_backend_id, in); }
int getDeviceId(const array& in) { return QUERY(af_get_device_id, in); }

void info() { CALL(af_info()); }
const char* infoString(bool verbose) { return QUERY(af_info_string, verbose); }

void deviceInfo(char* d_name, char* d_platform, char* d_toolkit, char* d_compute) {
    CALL(af_device_info(d_name, d_platform, d_toolkit, d_compute));
}

int getDeviceCount() { return QUERY(af_get_device_count); }
bool isDoubleAvailable(int device) { return QUERY(af_get_dbl_support, device); }
bool isHalfAvailable(int device) { return QUERY(af_get_half_support, device); }
void setDevice(int device) { CALL(af_set_device(device)); }
int getDevice() { return QUERY(af_get_device); }
void sync(int device) { CALL(af_sync(device)); }

void* allocV2(size_t bytes) { return allocateOnDevice(__func__, bytes, u8); }
void* alloc(size_t elements, dtype type) { return allocateOnDevice(__func__, elements, type); }
void* pinned(size_t elements, dtype type) { return allocate(__func__, af_alloc_pinned, elements, type); }
void* allocHost(size_t elements, dtype type) { return allocate(__func__, af_alloc_host, elements, type); }
void freeV2(const void* ptr) { CALL(af_free_device_v2(const_cast<void*>(ptr))); }
void free(const void* ptr) { CALL(af_free_device_v2(const_cast<void*>(ptr))); }
void freePinned(const void* ptr) { CALL(af_free_pinned(const_cast<void*>(ptr))); }
void freeHost(const void* ptr) { CALL(af_free_host(const_cast<void*>(ptr))); }

template <class T>
T* alloc(size_t elements) {
    return static_cast<T*>(allocateOnDevice(__func__, elements, dtypeOf<T>));
}
template <class T>
T* pinned(size_t elements) {
    return static_cast<T*>(pinned(elements, dtypeOf<T>));
}
template <class T>
T* allocHost(size_t elements) {
    return static_cast<T*>(allocHost(elements, dtypeOf<T>));
}

#define INSTANTIATE(T)                   \
    template AFAPI T* alloc<T>(size_t);  \
    template AFAPI T* pinned<T>(size_t); \
    template AFAPI T* allocHost<T>(size_t);
ELEMENT_TYPES(INSTANTIATE)

void deviceMemInfo(size_t* alloc_bytes, size_t* alloc_buffers, size_t* lock_bytes, size_t* lock_buffers) {
    CALL(af_device_mem_info(alloc_bytes, alloc_buffers, lock_bytes, lock_buffers));
}

void printMemInfo(const char* msg, int device_id) { CALL(af_print_mem_info(msg, device_id)); }
void deviceGC() { CALL(af_device_gc()); }
void setMemStepSize(size_t size) { CALL(af_set_mem_step_size(size)); }
size_t getMemStepSize() { return QUERY(af_get_mem_step_size); }

void print(const char* exp, const array& arr) { print(exp, arr, 4); }
void print(const char* exp, const array& arr, int precision) {
    CALL(af_print_array_gen(exp, toC(arr), precision));
}

void toString(char** output, const char* exp, const array& arr, int precision, bool transpose) {
    CALL(af_array_to_string(output, exp, toC(arr), precision, transpose));
}

const char* toString(const char* exp, const array& arr, int precision, bool transpose) {
    return QUERY(af_array_to_string, exp, arr, precision, transpose);
}

size_t getSizeOf(dtype type) { return QUERY(af_get_size_of, type); }

}  // namespace af

af::array kiln::to(const af::array& in, af::Backend backend) {
    return af::array(query("kiln::to", kiln_to, in, backend));
}

std::string kiln::explain(const af::array& in) {
    return api::checked("kiln::explain", [&] { return core::explain(api::contentsOf(in).dense("in")); });
}
