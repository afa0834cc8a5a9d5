// FFTW transforms dense lines here, and nothing else. Unless it is given seconds to measure, its own plans
// for several axes stride through memory, which is many times slower at sizes that are powers of two.
#include "backend/cpu/library/fft.hpp"

#include <fftw3.h>

#include <algorithm>
#include <memory>
#include <mutex>

#include "backend/cpu/parallel.hpp"
#include "core/plan_cache.hpp"

// FFTW is a library for each precision.
#define KILN_FFTW_CALL(name) core::versionFor<Real>(fftwf_##name, fftw_##name, nullptr, nullptr)

namespace kiln::cpu {
namespace {

using core::Index;

constexpr Index elementsOfTask = 1 << 13;
/// Neighbouring lines are gathered together, so that each cache line is fetched once.
constexpr Index linesOfTile = 16;
/// Keeps each line aligned like the one that was planned for, and the lines of a tile on different cache
/// sets.
constexpr Index padding = 8;

/// The transform of one aligned line into another.
template <class Real>
class LinePlan {
public:
    using Complex = scalar::Complex<Real>;

    LinePlan(Index length, core::Services& services) {
        const std::lock_guard lock(planner().mutex);
        plan_ = planner().plans.get(length, [&] { return make(length, services); });
    }

    void run(Complex* in, Complex* out) const {
        KILN_FFTW_CALL(execute_dft)(plan_.get(), native(in), native(out));
    }

private:
    /// Shared, so that one thread may evict a plan that another is running.
    using Plan = std::shared_ptr<std::conditional_t<std::is_same_v<Real, float>, fftwf_plan_s, fftw_plan_s>>;

    struct Planner {
        // This guards destroying a plan too, and the planning of users who call FFTW themselves.
        Planner() { KILN_FFTW_CALL(make_planner_thread_safe)(); }

        std::mutex mutex;
        core::PlanCache<Index, Plan> plans;
    };

    static Planner& planner() {
        // Never destroyed: the destructors of users' statics may still run work.
        static auto* const only = new Planner;
        return *only;
    }

    static auto* native(void* line) { return static_cast<Real(*)[2]>(line); }

    static Plan make(Index length, core::Services& services) {
        const core::Workspace in = services.workspace(length * sizeof(Complex));
        const core::Workspace out = services.workspace(length * sizeof(Complex));
        const fftw_iodim64 line{length, 1, 1};
        // Estimating gives the same plan, and so the same bits, on every run.
        auto* plan =
            KILN_FFTW_CALL(plan_guru64_dft)(1, &line, 0, nullptr, native(in.get()), native(out.get()),
                                            FFTW_FORWARD, FFTW_ESTIMATE | FFTW_DESTROY_INPUT);
        if (plan == nullptr)
            core::fail(core::Status::notSupported, "FFTW has no plan for a length of ", length);
        return {plan, KILN_FFTW_CALL(destroy_plan)};
    }

    Plan plan_;
};

/// `in` may be `out`.
template <class Real>
void transformAxis(const core::Dims& dims, int axis, const scalar::Complex<Real>* in,
                   scalar::Complex<Real>* out, core::Services& services) {
    using Complex = scalar::Complex<Real>;
    const Index length = dims[axis];
    const Index stride = dims.denseStrides()[axis];
    const Index width = std::min(stride, linesOfTile);
    const Index tilesOfSlab = core::ceilDiv(stride, width);
    const Index tiles = tilesOfSlab * (dims.elements() / (stride * length));
    const Index pitch = core::roundUp(length, padding) + padding;
    const LinePlan<Real> plan(length, services);

    parallelFor(tiles, core::ceilDiv(elementsOfTask, width * length), [&](Index firstTile, Index lastTile) {
        // Each line is transformed into the place of the one before it.
        const core::Workspace work = services.workspace((width + 1) * pitch * sizeof(Complex));
        auto* const results = static_cast<Complex*>(work.get());
        Complex* const operands = results + pitch;
        for (Index tile = firstTile; tile < lastTile; ++tile) {
            const Index firstLine = tile % tilesOfSlab * width;
            const Index lines = std::min(width, stride - firstLine);
            const Index start = tile / tilesOfSlab * stride * length + firstLine;
            const auto forEachElement = [&](auto move) {
                if (stride == 1) {
                    for (Index i = 0; i < length; ++i) move(start + i, i);
                    return;
                }
                for (Index i = 0; i < length; ++i) {
                    for (Index line = 0; line < lines; ++line)
                        move(start + i * stride + line, line * pitch + i);
                }
            };
            forEachElement([=](Index inArray, Index inTile) { operands[inTile] = in[inArray]; });
            for (Index line = 0; line < lines; ++line)
                plan.run(operands + line * pitch, results + line * pitch);
            forEachElement([=](Index inArray, Index inTile) { out[inArray] = results[inTile]; });
        }
    });
}

template <class Complex>
void transformAxes(const core::Transform& transform, const void* in, void* out, core::Services& services) {
    for (int axis = 0; axis < transform.rank; ++axis) {
        if (transform.dims[axis] == 1) continue;
        transformAxis(transform.dims, axis, static_cast<const Complex*>(in), static_cast<Complex*>(out),
                      services);
        in = out;
    }
}

}  // namespace

void runFftw(const core::Transform& transform, const void* in, void* out, core::Services& services) {
    const auto run =
        transform.type == core::Type::c32 ? transformAxes<scalar::c32> : transformAxes<scalar::c64>;
    run(transform, in, out, services);
}

std::string describeFftw() { return fftw_version; }

}  // namespace kiln::cpu
