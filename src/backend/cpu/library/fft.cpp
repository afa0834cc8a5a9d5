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

using core::Direction;
using core::Index;

constexpr Index elementsOfTask = 1 << 13;
/// Neighbouring lines are gathered together, so that each cache line is fetched once.
constexpr Index linesOfTile = 16;
/// Keeps each line aligned like the one that was planned for, and the lines of a tile on different cache
/// sets.
constexpr Index padding = 8;
/// FFTW's vector code needs this of a line's address.
constexpr std::uintptr_t alignment = 16;
/// From this length on, a line is worth sharing out among threads.
constexpr Index longLine = 1 << 16;

struct LineShape {
    /// Of the signal.
    Index length;
    core::Type type;
    Direction direction;
    int threads;

    bool operator==(const LineShape&) const = default;
};

struct Plans {
    // This guards destroying a plan too, and the planning of users who call FFTW themselves.
    Plans() {
        fftwf_make_planner_thread_safe();
        fftw_make_planner_thread_safe();
        if (fftwf_init_threads() == 0 || fftw_init_threads() == 0)
            core::fail(core::Status::runtime, "FFTW could not start its threads");
    }

    std::mutex mutex;
    /// Shared, so that one thread may evict a plan that another is running.
    core::PlanCache<LineShape, std::shared_ptr<void>> cache;
};

Plans& plans() {
    // Never destroyed: the destructors of users' statics may still run work.
    static auto* const only = new Plans;
    return *only;
}

/// The transform of one aligned line into another. In and Out are complex, or one of them is real.
template <class In, class Out>
class LinePlan {
public:
    static constexpr bool isComplex = std::is_same_v<In, Out>;

    LinePlan(Index length, Direction direction, int threads, core::Services& services) {
        const LineShape shape{length, core::typeOf<std::conditional_t<isComplex, In, Real>>, direction,
                              threads};
        const std::lock_guard lock(plans().mutex);
        plan_ = plans().cache.get(shape, [&] { return make(shape, services); });
    }

    /// Overwrites `in` only if Out is real.
    void run(const In* in, Out* out) const {
        using Native = std::conditional_t<std::is_same_v<Real, float>, fftwf_plan, fftw_plan>;
        pick(KILN_FFTW_CALL(execute_dft), KILN_FFTW_CALL(execute_dft_r2c), KILN_FFTW_CALL(execute_dft_c2r))(
            static_cast<Native>(plan_.get()), native<In>(const_cast<In*>(in)), native<Out>(out));
    }

private:
    using Real = core::RealOf<In>;

    static auto pick(auto complex, auto fromReal, auto toReal) {
        return std::get < isComplex     ? 0
               : scalar::isComplex<Out> ? 1
                                        : 2 > (std::tuple(complex, fromReal, toReal));
    }

    template <class Element>
    static auto* native(void* line) {
        return static_cast<std::conditional_t<scalar::isComplex<Element>, Real[2], Real>*>(line);
    }

    static std::shared_ptr<void> make(const LineShape& shape, core::Services& services) {
        const core::Workspace in = services.workspace(shape.length * sizeof(In));
        const core::Workspace out = services.workspace(shape.length * sizeof(Out));
        const fftw_iodim64 line{shape.length, 1, 1};
        const auto planWith = [&](auto... sign) {
            // Estimating gives the same plan, and so the same bits, on every run.
            return pick(KILN_FFTW_CALL(plan_guru64_dft), KILN_FFTW_CALL(plan_guru64_dft_r2c),
                        KILN_FFTW_CALL(plan_guru64_dft_c2r))(1, &line, 0, nullptr, native<In>(in.get()),
                                                             native<Out>(out.get()), sign..., FFTW_ESTIMATE);
        };
        // The setting is the process's, and so its user's too.
        const int usersThreads = KILN_FFTW_CALL(planner_nthreads)();
        KILN_FFTW_CALL(plan_with_nthreads)(shape.threads);
        auto* const plan = [&] {
            if constexpr (isComplex) {
                return planWith(shape.direction == Direction::forward ? FFTW_FORWARD : FFTW_BACKWARD);
            } else {
                return planWith();
            }
        }();
        KILN_FFTW_CALL(plan_with_nthreads)(usersThreads);
        if (plan == nullptr)
            core::fail(core::Status::notSupported, "FFTW has no plan for a length of ", shape.length);
        return {plan, KILN_FFTW_CALL(destroy_plan)};
    }

    std::shared_ptr<void> plan_;
};

bool isAligned(const void* line) { return reinterpret_cast<std::uintptr_t>(line) % alignment == 0; }

/// Along axis 0, where the lines lie as FFTW wants them unless they are unaligned or `in` is `out`.
template <class In, class Out>
void transformColumns(const core::Transform& transform, const In* in, Out* out, core::Services& services) {
    const Index length = transform.dims[0];
    const Index lines = transform.dims.elements() / length;
    const Index inLength = scalar::isComplex<In> ? transform.spectrumDims()[0] : length;
    const Index outLength = scalar::isComplex<Out> ? transform.spectrumDims()[0] : length;
    const bool sharesEachLine = lines < threadCount() && length >= longLine;
    const LinePlan<In, Out> plan(length, transform.direction, sharesEachLine ? threadCount() : 1, services);

    parallelFor(
        lines, sharesEachLine ? lines : core::ceilDiv(elementsOfTask, length), [&](Index first, Index last) {
            core::Workspace spareIn;
            core::Workspace spareOut;
            const auto spare = [&](core::Workspace& memory, std::size_t bytes) {
                if (!memory) memory = services.workspace(bytes);
                return memory.get();
            };
            for (Index line = first; line < last; ++line) {
                const In* source = in + line * inLength;
                Out* const target = out + line * outLength;
                if (!isAligned(source) || static_cast<const void*>(source) == target) {
                    auto* const copy = static_cast<In*>(spare(spareIn, inLength * sizeof(In)));
                    std::copy_n(source, inLength, copy);
                    source = copy;
                }
                Out* const result =
                    isAligned(target) ? target : static_cast<Out*>(spare(spareOut, outLength * sizeof(Out)));
                plan.run(source, result);
                if (result != target) std::copy_n(result, outLength, target);
            }
        });
}

/// Along a later axis of a spectrum, in place.
template <class Complex>
void transformAcross(const core::Transform& transform, int axis, Complex* values, core::Services& services) {
    const core::Dims dims = transform.spectrumDims();
    const Index length = dims[axis];
    const Index stride = dims.denseStrides()[axis];
    const Index width = std::min(stride, linesOfTile);
    const Index tilesOfSlab = core::ceilDiv(stride, width);
    const Index tiles = tilesOfSlab * (dims.elements() / (stride * length));
    const Index pitch = core::roundUp(length, padding) + padding;
    const LinePlan<Complex, Complex> plan(length, transform.direction, 1, services);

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
                for (Index i = 0; i < length; ++i) {
                    for (Index line = 0; line < lines; ++line)
                        move(start + i * stride + line, line * pitch + i);
                }
            };
            forEachElement([=](Index inArray, Index inTile) { operands[inTile] = values[inArray]; });
            for (Index line = 0; line < lines; ++line)
                plan.run(operands + line * pitch, results + line * pitch);
            forEachElement([=](Index inArray, Index inTile) { values[inArray] = results[inTile]; });
        }
    });
}

/// Without its axes of one element, so that the first axis is one that has work.
core::Transform squeezed(core::Transform transform) {
    core::Dims dims;
    int rank = 0;
    for (int axis = 0; axis < transform.rank; ++axis) {
        if (transform.dims[axis] > 1) dims[rank++] = transform.dims[axis];
    }
    transform.dims = dims.with(rank, transform.count());
    transform.rank = rank;
    return transform;
}

template <class Signal>
void transformAxes(const core::Transform& transform, const void* in, void* out, core::Services& services) {
    using Complex = scalar::Complex<core::RealOf<Signal>>;
    const auto transformLaterAxes = [&](void* spectrum) {
        for (int axis = 1; axis < transform.rank; ++axis)
            transformAcross(transform, axis, static_cast<Complex*>(spectrum), services);
    };
    if (scalar::isComplex<Signal> || transform.direction == Direction::forward) {
        transformColumns(transform, static_cast<const Signal*>(in), static_cast<Complex*>(out), services);
        transformLaterAxes(out);
    } else {
        transformLaterAxes(const_cast<void*>(in));
        transformColumns(transform, static_cast<const Complex*>(in), static_cast<Signal*>(out), services);
    }
}

}  // namespace

void runFftw(const core::Transform& transform, const void* in, void* out, core::Services& services) {
    core::dispatchBlas(transform.type,
                       [&]<class T>(T) { transformAxes<T>(squeezed(transform), in, out, services); });
}

void keepFftwPlans(std::size_t count) {
    const std::lock_guard lock(plans().mutex);
    plans().cache.setCapacity(count);
}

std::string describeFftw() { return fftw_version; }

}  // namespace kiln::cpu
