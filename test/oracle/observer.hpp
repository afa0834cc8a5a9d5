// Lets a test see the kernels that the core hands to a backend.
#pragma once

#include <dlfcn.h>

#include <functional>

#include "core/kernel.hpp"
#include "support/backends.hpp"

namespace kiln::test {

/// The oracle must have been loaded.
inline void* oracleSymbol(const char* name) {
    return dlsym(dlopen((buildDirectory() / "lib/oracle/libkiln_opencl.so").c_str(), RTLD_NOW | RTLD_NOLOAD),
                 name);
}

/// The kernels and copies that could still be running, if the oracle's first device were a GPU.
inline long unfinishedOnOracle() {
    return reinterpret_cast<long (*)()>(oracleSymbol("kiln_oracle_unfinished"))();
}

/// Runs `program` on the oracle, and calls `observe` with each of its kernels.
inline void observeKernels(const std::function<void()>& program,
                           const std::function<void(const core::Kernel&)>& observe) {
    const BackendScope scope(oracle);
    static auto& observer =
        *static_cast<void (**)(const core::Kernel&)>(oracleSymbol("kiln_oracle_observer"));
    static std::function<void(const core::Kernel&)> current;
    current = observe;
    observer = [](const core::Kernel& kernel) { current(kernel); };
    EXPECT_NO_THROW(program());
    observer = nullptr;
}

}  // namespace kiln::test
