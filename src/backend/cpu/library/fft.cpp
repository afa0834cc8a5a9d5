#include "backend/cpu/library/fft.hpp"

#include <fftw3.h>

#include <array>
#include <memory>
#include <mutex>

#include "backend/cpu/library/parallel.hpp"
#include "core/plan_cache.hpp"

// FFTW is a library for each precision.
#define KILN_FFTW_CALL(name) core::versionFor<Real>(fftwf_##name, fftw_##name, nullptr, nullptr)

namespace kiln::cpu {
namespace {

using core::Index;

constexpr Index elementsOfThread = 1 << 14;

/// Lends FFTW the plug-in's threads, in place of a pool of its own.
void runJobs(void* (*run)(char*), char* jobs, std::size_t jobSize, int count, void* /*context*/) {
    parallelFor(count, 1, [&](Index first, Index last) {
        for (Index job = first; job < last; ++job) run(jobs + job * jobSize);
    });
}

template <class Real>
class Fftw {
public:
    static Fftw& instance() {
        // Never destroyed: the destructors of users' statics may still run work.
        static auto* const only = new Fftw;
        return *only;
    }

    void run(const core::Transform& transform, const void* in, void* out) {
        // FFTW's signatures have no const, but a complex transform leaves a separate input alone.
        auto* from = static_cast<Complex*>(const_cast<void*>(in));
        auto* to = static_cast<Complex*>(out);
        const Plan plan = planFor({transform, in == out, isAligned(from) && isAligned(to)}, from, to);
        KILN_FFTW_CALL(execute_dft)(plan.get(), from, to);
    }

private:
    using Complex = Real[2];
    /// Shared, so that one thread may evict a plan that another is running.
    using Plan = std::shared_ptr<std::conditional_t<std::is_same_v<Real, float>, fftwf_plan_s, fftw_plan_s>>;

    /// A plan serves any arrays that agree in these.
    struct Key {
        core::Transform transform;
        bool inPlace;
        bool aligned;

        bool operator==(const Key&) const = default;
    };

    Fftw() {
        KILN_FFTW_CALL(init_threads)();
        // This guards destroying a plan too, and the planning of users who call FFTW themselves.
        KILN_FFTW_CALL(make_planner_thread_safe)();
        KILN_FFTW_CALL(threads_set_callback)(runJobs, nullptr);
    }

    static bool isAligned(Complex* data) { return KILN_FFTW_CALL(alignment_of)(*data) == 0; }

    Plan planFor(const Key& key, Complex* in, Complex* out) {
        const std::lock_guard lock(mutex_);
        return plans_.get(key, [&] { return makePlan(key, in, out); });
    }

    static Plan makePlan(const Key& key, Complex* in, Complex* out) {
        const auto& [type, dims, rank] = key.transform;
        const core::Strides strides = dims.denseStrides();
        std::array<fftw_iodim64, core::maxDims> axes{};
        for (int axis = 0; axis < rank; ++axis)
            axes[rank - 1 - axis] = {dims[axis], strides[axis], strides[axis]};
        const fftw_iodim64 batch{key.transform.count(), key.transform.length(), key.transform.length()};

        const int usersThreads = KILN_FFTW_CALL(planner_nthreads)();
        const Index threads =
            std::min<Index>(threadCount(), core::ceilDiv(dims.elements(), elementsOfThread));
        KILN_FFTW_CALL(plan_with_nthreads)(static_cast<int>(threads));
        // Estimating touches neither array, and gives the same plan, and so the same bits, on every run.
        const unsigned flags = FFTW_ESTIMATE | (key.aligned ? 0 : FFTW_UNALIGNED);
        auto* plan =
            KILN_FFTW_CALL(plan_guru64_dft)(rank, axes.data(), 1, &batch, in, out, FFTW_FORWARD, flags);
        KILN_FFTW_CALL(plan_with_nthreads)(usersThreads);

        if (plan == nullptr)
            core::fail(core::Status::notSupported, "FFTW has no plan for ", dims, " of ", type);
        return {plan, KILN_FFTW_CALL(destroy_plan)};
    }

    std::mutex mutex_;
    core::PlanCache<Key, Plan> plans_;
};

}  // namespace

void runFftw(const core::Transform& transform, const void* in, void* out) {
    if (transform.type == core::Type::c32) {
        Fftw<float>::instance().run(transform, in, out);
    } else {
        Fftw<double>::instance().run(transform, in, out);
    }
}

std::string describeFftw() { return fftw_version; }

}  // namespace kiln::cpu
