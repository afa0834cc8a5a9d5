// FFTW transforms only dense lines and small tiles here. Unless it is given seconds to measure, its own plans
// for several axes stride through memory, which is many times slower at sizes that are powers of two.
#include "backend/cpu/library/fft.hpp"

#include <fftw3.h>

#include <algorithm>
#include <memory>
#include <mutex>

#include "backend/cpu/library/linkage.hpp"
#include "backend/cpu/parallel.hpp"
#include "core/plan_cache.hpp"

// FFTW is a library for each precision.
#define KILN_FFTW_CALL(name) core::versionFor<Real>(fftwf_##name, fftw_##name, nullptr, nullptr)

namespace kiln::cpu {
namespace {

using core::Direction;
using core::Index;

constexpr Index elementsOfTask = 1 << 13;
/// Keeps each line aligned like the one that was planned for, and the lines of a tile on different cache
/// sets.
constexpr Index padding = 8;
/// FFTW's vector code needs this of a line's address.
constexpr std::uintptr_t alignment = 16;
/// From this length on, a line is worth sharing out among threads.
constexpr Index longLine = 1 << 16;
/// Up to this length, FFTW is quickest on several lines side by side, with one in each lane of its vectors.
constexpr Index shortLine = 256;

struct LineShape {
    /// Of the signal.
    Index length;
    core::Type type;
    Direction direction;
    int threads;
    /// So many lines lie side by side, and a line's elements are `step` apart.
    Index lines;
    Index step;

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

    /// FFTW keeps its wisdom about each shape for ever. That is left alone if the program has its own there.
    void limitWisdom() {
        constexpr unsigned plansRemembered = 256;
        if (++made % plansRemembered != 0) return;
        if (cameWithPlugin(reinterpret_cast<void*>(fftwf_forget_wisdom))) fftwf_forget_wisdom();
        if (cameWithPlugin(reinterpret_cast<void*>(fftw_forget_wisdom))) fftw_forget_wisdom();
    }

    std::mutex mutex;
    unsigned made = 0;
    /// Shared, so that one thread may evict a plan that another is running.
    core::PlanCache<LineShape, std::shared_ptr<void>> cache;
};

Plans& plans() {
    // Never destroyed: the destructors of users' statics may still run work.
    static auto* const only = new Plans;
    return *only;
}

/// The transform of one aligned line, or tile of lines, into another. In and Out are complex, or one of them
/// is real.
template <class In, class Out>
class LinePlan {
public:
    static constexpr bool isComplex = std::is_same_v<In, Out>;

    LinePlan(Index length, Direction direction, int threads, core::Services& services, Index lines = 1,
             Index step = 1) {
        const LineShape shape{
            length, core::typeOf<std::conditional_t<isComplex, In, Real>>, direction, threads, lines, step};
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
        constexpr int which = isComplex ? 0 : scalar::isComplex<Out> ? 1 : 2;
        return std::get<which>(std::tuple(complex, fromReal, toReal));
    }

    template <class Element>
    static auto* native(void* line) {
        return static_cast<std::conditional_t<scalar::isComplex<Element>, Real[2], Real>*>(line);
    }

    static std::shared_ptr<void> make(const LineShape& shape, core::Services& services) {
        plans().limitWisdom();
        const core::Workspace in = services.workspace(shape.length * shape.step * sizeof(In));
        const core::Workspace out = services.workspace(shape.length * shape.step * sizeof(Out));
        const fftw_iodim64 line{shape.length, shape.step, shape.step};
        const fftw_iodim64 tile{shape.lines, 1, 1};
        const auto planWith = [&](auto... sign) {
            // Estimating gives the same plan, and so the same bits, on every run.
            return pick(KILN_FFTW_CALL(plan_guru64_dft), KILN_FFTW_CALL(plan_guru64_dft_r2c),
                        KILN_FFTW_CALL(plan_guru64_dft_c2r))(1, &line, 1, &tile, native<In>(in.get()),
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

/// The lines along a later axis of a spectrum, in groups of neighbours, so that each cache line is fetched
/// once.
struct Tiles {
    Tiles(const core::Dims& dims, int axis, Index mostLines)
        : length(dims[axis]),
          stride(dims.denseStrides()[axis]),
          ofSlab(core::ceilDiv(stride, mostLines)),
          width(core::ceilDiv(stride, ofSlab)),
          count(ofSlab * (dims.elements() / (stride * length))) {}

    /// Calls `run(start, lines, work)` for each tile, with `workElements` of its thread's own.
    template <class Complex>
    void forEach(Complex* values, Index workElements, core::Services& services, const auto& run) const {
        parallelFor(count, core::ceilDiv(elementsOfTask, width * length), [&](Index first, Index last) {
            const core::Workspace work = services.workspace(workElements * sizeof(Complex));
            for (Index tile = first; tile < last; ++tile) {
                const Index firstLine = tile % ofSlab * width;
                run(values + tile / ofSlab * stride * length + firstLine, std::min(width, stride - firstLine),
                    static_cast<Complex*>(work.get()));
            }
        });
    }

    Index length;
    Index stride;
    Index ofSlab;
    Index width;
    Index count;
};

template <class Complex>
void transformSideBySide(const core::Transform& transform, int axis, Complex* values,
                         core::Services& services) {
    const Tiles tiles(transform.spectrumDims(), axis, 64);
    const Index lanes = core::roundUp(tiles.width, padding);
    const Index step = lanes + padding;
    const LinePlan<Complex, Complex> plan(tiles.length, transform.direction, 1, services, lanes, step);

    tiles.forEach(values, 2 * tiles.length * step, services,
                  [&](Complex* start, Index lines, Complex* operands) {
                      Complex* const results = operands + tiles.length * step;
                      for (Index i = 0; i < tiles.length; ++i)
                          std::fill_n(std::copy_n(start + i * tiles.stride, lines, operands + i * step),
                                      lanes - lines, Complex{});
                      plan.run(operands, results);
                      for (Index i = 0; i < tiles.length; ++i)
                          std::copy_n(results + i * step, lines, start + i * tiles.stride);
                  });
}

template <class Complex>
void transformOneByOne(const core::Transform& transform, int axis, Complex* values,
                       core::Services& services) {
    const Tiles tiles(transform.spectrumDims(), axis, 16);
    const Index pitch = core::roundUp(tiles.length, padding) + padding;
    const LinePlan<Complex, Complex> plan(tiles.length, transform.direction, 1, services);

    tiles.forEach(values, (tiles.width + 1) * pitch, services,
                  [&](Complex* start, Index lines, Complex* results) {
                      // Each line is transformed into the place of the one before it.
                      Complex* const operands = results + pitch;
                      const auto forEachElement = [&](auto move) {
                          for (Index i = 0; i < tiles.length; ++i) {
                              for (Index line = 0; line < lines; ++line)
                                  move(i * tiles.stride + line, line * pitch + i);
                          }
                      };
                      forEachElement([=](Index inArray, Index inTile) { operands[inTile] = start[inArray]; });
                      for (Index line = 0; line < lines; ++line)
                          plan.run(operands + line * pitch, results + line * pitch);
                      forEachElement([=](Index inArray, Index inTile) { start[inArray] = results[inTile]; });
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
        for (int axis = 1; axis < transform.rank; ++axis) {
            const bool suitsLanes =
                transform.dims[axis] <= shortLine && transform.spectrumDims().denseStrides()[axis] >= padding;
            const auto across = suitsLanes ? transformSideBySide<Complex> : transformOneByOne<Complex>;
            across(transform, axis, static_cast<Complex*>(spectrum), services);
        }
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
