#pragma once

#include <dlfcn.h>
#include <link.h>

namespace kiln::cpu {

/// Whether `symbol`'s library came into the process only with this plug-in, so that nothing else is using it.
inline bool cameWithPlugin(void* symbol) {
    const auto objectOf = [](void* address) {
        Dl_info unused;
        void* object = nullptr;
        dladdr1(address, &unused, &object, RTLD_DL_LINKMAP);
        return static_cast<const link_map*>(object);
    };
    const link_map* const library = objectOf(symbol);
    const link_map* later = objectOf(reinterpret_cast<void*>(cameWithPlugin));
    while (later != nullptr && later != library) later = later->l_next;
    return later != nullptr;
}

}  // namespace kiln::cpu
