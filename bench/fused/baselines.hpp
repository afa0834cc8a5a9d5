// Hand-written code that Kiln is timed against.
#pragma once

#include <cstddef>
#include <memory>

namespace kiln::bench {

/// The pointers are to the device's memory. On CUDA, a call only queues its work, on Kiln's stream.
class Baselines {
public:
    virtual ~Baselines() = default;

    /// Returns once neither side has threads that spin in wait for work, and so take cores from the other.
    virtual void quieten() = 0;

    virtual void copy(void* to, const void* from, std::size_t bytes) = 0;
};

std::unique_ptr<Baselines> makeCpuBaselines();
std::unique_ptr<Baselines> makeCudaBaselines();

}  // namespace kiln::bench
