// OpenMP loops, fused by hand. This file alone is compiled with -ffast-math, and for one instruction set.
#include <omp.h>

#include <chrono>
#include <cstring>
#include <thread>

#include "baselines.hpp"

namespace kiln::bench {
namespace {

class CpuBaselines final : public Baselines {
public:
    void quieten() override {
        omp_pause_resource_all(omp_pause_soft);
        std::this_thread::sleep_for(std::chrono::milliseconds(5));
    }

    void copy(void* to, const void* from, std::size_t bytes) override {
#pragma omp parallel
        {
            const std::size_t first = bytes * omp_get_thread_num() / omp_get_num_threads();
            const std::size_t last = bytes * (omp_get_thread_num() + 1) / omp_get_num_threads();
            std::memcpy(static_cast<char*>(to) + first, static_cast<const char*>(from) + first, last - first);
        }
    }
};

}  // namespace

std::unique_ptr<Baselines> makeCpuBaselines() { return std::make_unique<CpuBaselines>(); }

}  // namespace kiln::bench
