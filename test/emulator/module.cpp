#include "emulator/module.hpp"

#include <dlfcn.h>
#include <link.h>

#include <atomic>
#include <cstring>
#include <fstream>
#include <sstream>

#include "core/error.hpp"
#include "support/scratch_directory.hpp"

// The ELF ABI's way to a module's thread-local storage, which it allocates if need be.
extern "C" void* __tls_get_addr(const std::size_t moduleAndOffset[2]);

namespace kiln::emulator {

std::filesystem::path temporaryPath() {
    static const test::ScratchDirectory scratch;
    static std::atomic<int> count;
    return scratch.path() / std::to_string(++count);
}

std::string imageOf(std::string_view target, std::string_view sharedObject) {
    return core::concat(target, ' ', sharedObject.size(), '\0', sharedObject);
}

Module::Module(const void* image) {
    const auto* heading = static_cast<const char*>(image);
    std::streamsize size = 0;
    std::istringstream(heading) >> target_ >> size;
    std::ofstream(file_, std::ios::binary).write(heading + std::strlen(heading) + 1, size);
    handle_ = dlopen(file_.c_str(), RTLD_NOW | RTLD_LOCAL);
    if (handle_ == nullptr) fault(dlerror());

    const auto* first = static_cast<const Entry*>(dlsym(handle_, "kiln_entries"));
    const Entry* end = first;
    while (end->name != nullptr) ++end;
    entries_ = {first, end};
}

Module::~Module() {
    dlclose(handle_);
    std::error_code gone;  // An array in a static can outlive the directory.
    std::filesystem::remove(file_, gone);
}

std::span<std::byte> Module::staticShared() const {
    struct Search {
        const char* name;
        std::span<std::byte> found{};
    } search{file_.c_str()};
    const auto examine = [](dl_phdr_info* object, std::size_t, void* data) {
        auto& [name, found] = *static_cast<Search*>(data);
        if (std::strcmp(object->dlpi_name, name) != 0) return 0;
        const std::size_t start[] = {object->dlpi_tls_modid, 0};
        for (const auto& segment : std::span(object->dlpi_phdr, object->dlpi_phnum)) {
            if (segment.p_type == PT_TLS)
                found = {static_cast<std::byte*>(__tls_get_addr(start)), segment.p_memsz};
        }
        return 1;
    };
    dl_iterate_phdr(examine, &search);
    return search.found;
}

}  // namespace kiln::emulator
