#pragma once

#include <cufft.h>

#include <cstddef>
#include <memory>

#include "backend/cuda/library/context.hpp"
#include "core/plan_cache.hpp"

namespace kiln::cuda {

/// cuFFT, for one thread at a time. Plans own no work area: each run borrows one from the pool.
class Fourier {
public:
    explicit Fourier(const Context& context) : context_(context) {}

    /// As `Library::fft`.
    void run(const core::Transform& transform, const void* in, void* out);
    void keepPlans(std::size_t count) { plans_.setCapacity(count); }

private:
    struct Plan {
        Plan();
        Plan(const Plan&) = delete;
        Plan& operator=(const Plan&) = delete;
        ~Plan() { cufftDestroy(handle); }

        cufftHandle handle = 0;
        std::size_t workBytes = 0;
    };

    std::unique_ptr<Plan> makePlan(const core::Transform& transform) const;

    Context context_;
    core::PlanCache<core::Transform, std::unique_ptr<Plan>> plans_;
};

}  // namespace kiln::cuda
