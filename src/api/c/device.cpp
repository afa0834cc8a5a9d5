// af/backend.h, af/device.h, af/util.h and kiln/kiln.h
#include <algorithm>
#include <cstdio>
#include <cstdlib>
#include <iostream>

#include "api/c/call.hpp"
#include "core/explain.hpp"
#include "core/manager.hpp"
#include "core/runtime.hpp"
#include "ops/create.hpp"
#include "ops/print.hpp"

using namespace kiln;
using namespace kiln::api;
using core::activeDevice;
using core::MemoryKind;

namespace {

void* allocateHost(std::size_t bytes) {
    void* block = std::malloc(std::max<std::size_t>(bytes, 1));
    if (!block) fail(Status::noMemory, "cannot allocate ", bytes, " bytes of host memory");
    return block;
}

char* copyText(const std::string& text) {
    return std::strcpy(static_cast<char*>(allocateHost(text.size() + 1)), text.c_str());
}

void print(const std::string& text) { std::cout << text << std::flush; }

core::Backend& activeBackend() { return core::backend(core::activeBackend()); }
int activeOrdinal() { return core::activeOrdinal(core::activeBackend()); }

core::Device& deviceOf(int ordinal) {
    return ordinal == -1 ? activeDevice() : core::device(core::activeBackend(), ordinal);
}

int availableBackends() {
    int bits = 0;
    for (const core::BackendId id : core::allBackends)
        bits |= core::isAvailable(id) ? static_cast<int>(id) : 0;
    return bits;
}

std::string describeDevices() {
    const core::Backend& backend = activeBackend();
    std::string text = core::concat(af_get_revision(), " (ArrayFire interface " AF_VERSION "), ",
                                    backend.name(), " backend\n");
    for (int ordinal = 0; ordinal < backend.deviceCount(); ++ordinal) {
        const core::DeviceInfo device = backend.describe(ordinal);
        const bool active = ordinal == activeOrdinal();
        text += core::concat(active ? '[' : '-', ordinal, active ? "] " : "- ", device.name, ", ",
                             device.memory >> 20U, " MB", device.details.empty() ? "" : ", ", device.details,
                             '\n');
    }
    return text;
}

std::size_t byteCount(dim_t bytes) {
    if (bytes < 0) fail(Status::size, "bytes is ", bytes, "; it must not be negative");
    return static_cast<std::size_t>(bytes);
}

void* allocate(core::Pool& pool, dim_t bytes) {
    return pool.allocate({.count = byteCount(bytes), .isForUser = true});
}

void release(MemoryKind kind, void* ptr) {
    const auto unlocks = [&](core::Device* device) { return device->pool(kind).unlock(ptr); };
    if (ptr && !unlocks(&activeDevice()) && std::ranges::none_of(core::openDevices(), unlocks))
        fail(Status::argument, "ptr is not such an allocation, or has already been freed");
}

/// For the outputs that a caller may decline.
template <class T>
void offer(T* out, const T& value) {
    if (out) *out = value;
}

std::string textOf(const char* title, const Handle& in, int precision, ops::Line line) {
    return in.isSparse() ? ops::toString(title, in.sparse("arr"), precision, line)
                         : ops::toString(title, in.values(), precision, line);
}

std::uint64_t counterValue(kiln_counter counter) {
    switch (counter) {
        case KILN_COUNTER_LAUNCHES: return core::counters().launches;
        case KILN_COUNTER_COMPILATIONS: return core::counters().compilations;
        case KILN_COUNTER_BYTES_STORED: return core::counters().bytesStored;
        case KILN_COUNTER_ALLOCATIONS: return core::counters().allocations;
    }
    fail(Status::argument, "counter is ", static_cast<int>(counter), ", which is no kiln_counter");
}

}  // namespace

af_err af_set_backend(af_backend bknd) { return GUARD(core::setActiveBackend(backendOf(bknd))); }
af_err af_get_active_backend(af_backend* backend) { return PRODUCE(backend, core::activeBackend()); }
af_err af_get_available_backends(int* backends) { return PRODUCE(backends, availableBackends()); }

af_err af_get_backend_count(unsigned* num_backends) {
    return PRODUCE(num_backends, std::ranges::count_if(core::allBackends, core::isAvailable));
}

af_err af_get_backend_id(af_backend* backend, af_array in) {
    return PRODUCE(backend, HANDLE(in).device() ? HANDLE(in).device()->backendId() : core::activeBackend());
}

af_err af_get_device_id(int* device, af_array in) {
    return PRODUCE(device, HANDLE(in).device() ? HANDLE(in).device()->ordinal() : activeOrdinal());
}

af_err af_init() { return GUARD(activeDevice()); }
af_err af_info() { return GUARD(print(describeDevices())); }
af_err af_info_string(char** str, bool /*verbose*/) { return PRODUCE(str, copyText(describeDevices())); }

af_err af_device_info(char* d_name, char* d_platform, char* d_toolkit, char* d_compute) {
    return guard(__func__, [&] {
        const std::array outputs{REQUIRED(d_name), REQUIRED(d_platform), REQUIRED(d_toolkit),
                                 REQUIRED(d_compute)};
        const core::DeviceInfo device = activeBackend().describe(activeOrdinal());
        std::snprintf(outputs[0], 64, "%s", device.name.c_str());
        std::snprintf(outputs[1], 10, "%s", activeBackend().name());
        std::snprintf(outputs[2], 64, "%s", device.toolkit.c_str());
        std::snprintf(outputs[3], 10, "%s", device.compute.c_str());
    });
}

af_err af_get_device_count(int* num_of_devices) {
    return PRODUCE(num_of_devices, activeBackend().deviceCount());
}
af_err af_set_device(int device) { return GUARD(core::setActiveOrdinal(core::activeBackend(), device)); }
af_err af_get_device(int* device) { return PRODUCE(device, activeOrdinal()); }
af_err af_sync(int device) { return GUARD(core::finish(deviceOf(device))); }

// Every device that exists takes every type.
af_err af_get_dbl_support(bool* available, int device) {
    return PRODUCE(available, (deviceOf(device), true));
}
af_err af_get_half_support(bool* available, int device) {
    return PRODUCE(available, (deviceOf(device), true));
}

af_err af_alloc_device(void** ptr, dim_t bytes) {
    return PRODUCE(ptr, allocate(activeDevice().pool(), bytes));
}
af_err af_alloc_device_v2(void** ptr, dim_t bytes) {
    return PRODUCE(ptr, allocate(activeDevice().pool(), bytes));
}
af_err af_alloc_pinned(void** ptr, dim_t bytes) {
    return PRODUCE(ptr, allocate(activeDevice().pool(MemoryKind::pinned), bytes));
}
af_err af_alloc_host(void** ptr, dim_t bytes) { return PRODUCE(ptr, allocateHost(byteCount(bytes))); }
af_err af_free_device(void* ptr) { return GUARD(release(MemoryKind::device, ptr)); }
af_err af_free_device_v2(void* ptr) { return GUARD(release(MemoryKind::device, ptr)); }
af_err af_free_pinned(void* ptr) { return GUARD(release(MemoryKind::pinned, ptr)); }
af_err af_free_host(void* ptr) { return GUARD(std::free(ptr)); }

af_err af_device_mem_info(size_t* alloc_bytes, size_t* alloc_buffers, size_t* lock_bytes,
                          size_t* lock_buffers) {
    return guard(__func__, [&] {
        const core::Pool::Usage usage = activeDevice().pool().usage();
        offer(alloc_bytes, usage.allocatedBytes);
        offer(alloc_buffers, usage.allocatedBlocks);
        offer(lock_bytes, usage.usedBytes);
        offer(lock_buffers, usage.usedBlocks);
    });
}

af_err af_print_mem_info(const char* msg, int device_id) {
    return guard(__func__, [&] {
        core::Device& device = deviceOf(device_id);
        const auto tenure = device.pool().tenure();
        if (tenure && tenure->manager().printInfo(device, msg ? msg : "")) return;
        const core::Pool::Usage usage = device.pool().usage();
        print(core::concat(msg ? msg : "Memory", "\nallocated: ", usage.allocatedBytes, " bytes in ",
                           usage.allocatedBlocks, " buffers\nin use: ", usage.usedBytes, " bytes in ",
                           usage.usedBlocks, " buffers\n"));
    });
}

af_err af_device_gc() {
    return guard(__func__, [] {
        activeDevice().pool().releaseIdle();
        activeDevice().pool(MemoryKind::pinned).releaseIdle();
    });
}

af_err af_set_mem_step_size(size_t step_bytes) { return GUARD(activeDevice().pool().setStep(step_bytes)); }
af_err af_get_mem_step_size(size_t* step_bytes) { return PRODUCE(step_bytes, activeDevice().pool().step()); }

af_err af_device_array(af_array* arr, void* data, unsigned ndims, const dim_t* dims, af_dtype type) {
    return GUARD(Output(arr, "arr").set(ops::fromDevice(typeOf(type), dimsOf(ndims, dims), data)));
}

af_err af_get_device_ptr(void** ptr, af_array arr) { return PRODUCE(ptr, ARRAY(arr).expose()); }
af_err af_lock_array(af_array arr) { return GUARD(ARRAY(arr).lock()); }
af_err af_lock_device_ptr(af_array arr) { return GUARD(ARRAY(arr).lock()); }
af_err af_unlock_array(af_array arr) { return GUARD(ARRAY(arr).unlock()); }
af_err af_unlock_device_ptr(af_array arr) { return GUARD(ARRAY(arr).unlock()); }
af_err af_is_locked_array(bool* res, af_array arr) { return PRODUCE(res, ARRAY(arr).isLocked()); }

af_err af_set_kernel_cache_directory(const char* path, int override_env) {
    return GUARD(core::setKernelCacheDirectory(REQUIRED(path), override_env != 0));
}

af_err af_get_kernel_cache_directory(size_t* length, char* path) {
    return guard(__func__, [&] {
        const std::string directory = core::kernelCacheDirectory().string();
        REQUIRED(length);
        if (!path) {
            *length = directory.size();
            return;
        }
        if (*length < directory.size())
            fail(Status::size, "length is ", *length, "; the path needs ", directory.size());
        std::memcpy(path, directory.c_str(), std::min(*length, directory.size() + 1));
    });
}

af_err af_print_array(af_array arr) {
    return GUARD(print(textOf("No Name Array", HANDLE(arr), 4, ops::Line::row)));
}

af_err af_print_array_gen(const char* exp, af_array arr, int precision) {
    return GUARD(print(textOf(REQUIRED(exp), HANDLE(arr), precision, ops::Line::row)));
}

af_err af_array_to_string(char** output, const char* exp, af_array arr, int precision, bool transpose) {
    const ops::Line line = transpose ? ops::Line::row : ops::Line::column;
    return PRODUCE(output, copyText(textOf(REQUIRED(exp), HANDLE(arr), precision, line)));
}

af_err af_get_version(int* major, int* minor, int* patch) {
    return guard(__func__, [&] {
        const std::array outputs{REQUIRED(major), REQUIRED(minor), REQUIRED(patch)};
        *outputs[0] = AF_VERSION_MAJOR;
        *outputs[1] = AF_VERSION_MINOR;
        *outputs[2] = AF_VERSION_PATCH;
    });
}

const char* af_get_revision() { return "Kiln " KILN_VERSION; }
af_err af_get_size_of(size_t* size, af_dtype type) { return PRODUCE(size, sizeOf(typeOf(type))); }

af_err kiln_to(af_array* out, af_array in, af_backend backend) {
    return produce(__func__, out, "out", [&] {
        const core::BackendId id = backendOf(backend);
        core::Device& device = core::device(id, core::activeOrdinal(id));
        return HANDLE(in).map([&](const Array& part) { return ops::moveTo(part, device); });
    });
}

af_err kiln_explain(char** text, af_array in) { return PRODUCE(text, copyText(core::explain(ARRAY(in)))); }

af_err kiln_get_counter(unsigned long long* value, kiln_counter counter) {
    return PRODUCE(value, counterValue(counter));
}
