// What a call does on its way from a stub to libkiln. KILN_BACKEND is the backend of the library being built.
#include <dlfcn.h>
#include <kiln/arrays.h>

#include <atomic>
#include <cstdio>
#include <cstdlib>

/// stubs.S has one for each function.
struct Entry {
    const char* name;
    std::atomic<void*> target;
};

namespace {

/// Through libkiln's own handle, since the plain name would lead back to a stub.
[[gnu::cold, gnu::noinline]] void* findInKiln(const char* name) {
    static void* const kiln = dlopen(KILN_SONAME, RTLD_LAZY | RTLD_NOLOAD);
    void* function = kiln ? dlsym(kiln, name) : nullptr;
    if (!function) {
        std::fprintf(stderr, "Kiln: " KILN_SONAME " has no %s; install all the libraries from one release\n",
                     name);
        std::abort();
    }
    return function;
}

/// Threads that race here store the same address.
void* targetOf(Entry& entry) {
    if (!entry.target.load(std::memory_order_relaxed))
        entry.target.store(findInKiln(entry.name), std::memory_order_relaxed);
    return entry.target.load(std::memory_order_relaxed);
}

constinit Entry prefer{"kiln_prefer_backend", nullptr};

}  // namespace

/// Returns the function that the stub jumps to.
extern "C" void* prepareCall(Entry* entry) {
    reinterpret_cast<decltype(&kiln_prefer_backend)>(targetOf(prefer))(KILN_BACKEND);
    return targetOf(*entry);
}
