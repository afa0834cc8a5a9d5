// Runs an example on each backend, and holds it to its answer.
#pragma once

#include <arrayfire.h>

#include <cstdio>
#include <exception>
#include <stdexcept>

/// Prints an error beside its limit, and throws unless it is within that.
inline void check(const char* what, double error, double limit) {
    std::printf("  %s: %.1e (limit %.0e)\n", what, error, limit);
    if (!(error <= limit)) throw std::runtime_error("the answer is wrong");
}

/// Returns the program's exit status.
inline int runOnEachBackend(void (*example)()) {
    try {
        const int available = af::getAvailableBackends();
        if (available == 0) throw std::runtime_error("no backend is available");
        for (const af::Backend backend : {AF_BACKEND_CPU, AF_BACKEND_CUDA}) {
            if ((available & backend) == 0) continue;
            af::setBackend(backend);
            std::puts(backend == AF_BACKEND_CPU ? "CPU backend" : "CUDA backend");
            example();
        }
        return 0;
    } catch (const std::exception& error) {
        std::fflush(stdout);
        std::fprintf(stderr, "%s\n", error.what());
        return 1;
    }
}
