// A block is rows of `lanes` threads, and the steps are units. Blocks with the same blockIdx.x share their
// outputs; if there are several, `finishReduction` combines their results in a fixed order.
// The program's Values are the accumulators' states, and it has their `identity` and `combine`.
#pragma once

#include "backend/cuda/kernels/program.cuh"
#include "backend/cuda/kernels/team.cuh"

namespace kiln::cuda {

template <class Combiner, int count>
struct EachOf {
    using State = Pack<typename Combiner::State, count>;

    static __device__ __forceinline__ State combine(State states, const State& next) {
        forEachLane<count>([&](int i) { states.lane[i] = Combiner::combine(states.lane[i], next.lane[i]); });
        return states;
    }
};

template <class Program>
struct Reduction {
    using Count = typename Program::Count;
    using Values = typename Program::Values;
    static constexpr int width = Program::width;
    static constexpr bool isAcross = Program::combinedBegin == 0;
    /// Down the columns, each point of a unit is an output of its own.
    static constexpr int outputs = isAcross ? 1 : width;

    const Program& program;
    const GeometryOf<Program>& geometry;
    const Team<Count> team;
    Values states[outputs];

    __device__ __forceinline__ Reduction(const Program& launched, const GeometryOf<Program>& shape,
                                         Team<Count> threads)
        : program(launched), geometry(shape), team(threads) {
#pragma unroll
        for (int i = 0; i < outputs; ++i) states[i] = Program::identity();
    }

    __device__ bool hasOutput() const { return team.output < geometry.keptSteps; }

    /// A row's last unit of outputs overlaps the one before it, so that all are whole.
    __device__ __forceinline__ Point<Program> outputPoint() const {
        Point<Program> at{};
        locate<Program::keptBegin, Program::keptEnd, width>(geometry, team.output, at);
        if (outputs > 1 && Count(at.along[0]) + width > geometry.extent0)
            at.along[0] = geometry.extent0 - width;
        return at;
    }

    /// As in evaluateUnits, a unit that is missing or ragged is replaced by a real one and then ignored.
    __device__ __forceinline__ void addUnits(Point<Program> at, Count first) {
        Values values[Program::unroll][width];
        bool isWhole[Program::unroll];
        bool areWhole = true;
        bool hasRaggedUnit = false;
#pragma unroll
        for (int unit = 0; unit < Program::unroll; ++unit) {
            const bool exists = locateUnit(first + unit * team.size, at);
            const bool isRagged = isAcross && width > 1 && Count(at.along[0]) + width > geometry.extent0;
            if (isRagged) at.along[0] = 0;
            program.evaluate(at, values[unit]);
            isWhole[unit] = exists && !isRagged;
            areWhole &= isWhole[unit];
            hasRaggedUnit |= isRagged;
        }

        // With a branch for each unit, the compiler would move its loads there, and wait for each in turn.
        if (areWhole) {
            add(values, [](int) { return true; });
        } else {
            add(values, [&](int unit) { return isWhole[unit]; });
        }
        if (hasRaggedUnit) addRaggedUnits(at, first);
    }

    template <class Counts>
    __device__ __forceinline__ void add(const Values (&values)[Program::unroll][width], Counts counts) {
        // Summing these apart first keeps the thread's chain of roundings short.
        Values sums[outputs];
#pragma unroll
        for (int i = 0; i < outputs; ++i) sums[i] = Program::identity();
#pragma unroll
        for (int unit = 0; unit < Program::unroll; ++unit) {
            if (!counts(unit)) continue;
#pragma unroll
            for (int i = 0; i < width; ++i)
                sums[i % outputs] = Program::combine(sums[i % outputs], values[unit][i]);
        }
#pragma unroll
        for (int i = 0; i < outputs; ++i) states[i] = Program::combine(states[i], sums[i]);
    }

    __device__ __forceinline__ void addRaggedUnits(Point<Program> at, Count first) {
#pragma unroll 1
        for (int unit = 0; unit < Program::unroll; ++unit) {
            if (!locateUnit(first + unit * team.size, at) || Count(at.along[0]) + width <= geometry.extent0)
                continue;
#pragma unroll 1
            for (; Count(at.along[0]) < geometry.extent0; ++at.along[0]) {
                states[0] = Program::combine(states[0], evaluateOne(program, at));
            }
        }
    }

    __device__ __forceinline__ bool locateUnit(Count number, Point<Program>& at) const {
        const bool exists = number < geometry.combinedSteps;
        locate<Program::combinedBegin, Program::combinedEnd, width>(geometry, exists ? number : Count{0}, at);
        return exists;
    }

    __device__ Values* partialsOf(Count block) const {
        return static_cast<Values*>(geometry.workspace) +
               (scalar::u64{block} * geometry.keptSteps + team.output) * outputs;
    }

    __device__ __forceinline__ void finish() {
        // Each call has barriers, so as many outputs as the shared memory has room for go together.
        constexpr int together = sizeof states <= 64 ? outputs : 1;
        forEachLane<outputs / together>([&](int group) {
            Pack<Values, together> pack;
            forEachLane<together>([&](int i) { pack.lane[i] = states[group * together + i]; });
            combineTeam<EachOf<Program, together>, false>(team, pack);
            forEachLane<together>([&](int i) { states[group * together + i] = pack.lane[i]; });
        });
        if (team.member != 0 || !hasOutput()) return;
        if (gridDim.y == 1) return program.store(outputPoint(), states);
#pragma unroll
        for (int i = 0; i < outputs; ++i) partialsOf(blockIdx.y)[i] = states[i];
    }
};

template <class Program>
__device__ __forceinline__ void reduce(const Program& program, const GeometryOf<Program>& geometry) {
    using Count = typename Program::Count;
    const auto team = Team<Count>::template of<Program>(geometry.lanes);
    Reduction<Program> reduction(program, geometry, team);
    if (reduction.hasOutput()) {
        const Point<Program> at = reduction.outputPoint();
        const Count perBlock = team.size * Program::unroll;
#pragma unroll 1
        for (Count first = blockIdx.y * perBlock + team.member; first < geometry.combinedSteps;
             first += gridDim.y * perBlock) {
            reduction.addUnits(at, first);
        }
    }
    reduction.finish();
}

/// Its combined steps are the first launch's gridDim.y.
template <class Program>
__device__ __forceinline__ void finishReduction(const Program& program, const GeometryOf<Program>& geometry) {
    using Count = typename Program::Count;
    Reduction<Program> reduction(program, geometry, Team<Count>::down(geometry.lanes));
    if (reduction.hasOutput()) {
#pragma unroll 4
        for (Count block = reduction.team.member; block < geometry.combinedSteps;
             block += reduction.team.size) {
#pragma unroll
            for (int i = 0; i < reduction.outputs; ++i) {
                reduction.states[i] = Program::combine(reduction.states[i], reduction.partialsOf(block)[i]);
            }
        }
    }
    reduction.finish();
}

}  // namespace kiln::cuda
