// Row kernels: a team of threads for each row, and a pass along it for each fold and for the stores. The
// steps are units, and rows are whole units long. The program has:
//
//   holdsRow            whether a row is at most `unroll` units a thread, so that it stays in registers
//   Loads, load(at)     what a unit reads from memory or draws
//   makePasses(rows)    calls `fold`, `store` and `isLeader`
#pragma once

#include "backend/cuda/kernels/program.cuh"
#include "backend/cuda/kernels/team.cuh"

namespace kiln::cuda {

template <class Program>
class Rows {
public:
    using Count = typename Program::Count;

    /// A team past the last row repeats it, so that it can take part in shuffles and barriers.
    __device__ __forceinline__ Rows(const Program& program, const GeometryOf<Program>& geometry)
        : program_(program),
          units_(geometry.combinedSteps),
          team_(Team<Count>::template of<Program>(geometry.lanes)),
          hasRow_(team_.output < geometry.keptSteps) {
        locate<Program::keptBegin, Program::keptEnd, 1>(
            geometry, hasRow_ ? team_.output : geometry.keptSteps - 1, start_);
        if constexpr (Program::holdsRow) load(team_.member);
    }

    __device__ const Point<Program>& start() const { return start_; }
    __device__ bool isLeader() const { return hasRow_ && team_.member == 0; }

    /// `evaluate(at, loads, states)` gives the state of each point of a unit.
    template <class Combiner, class Evaluate>
    __device__ __forceinline__ typename Combiner::State fold(Evaluate evaluate) {
        using State = typename Combiner::State;
        State total = Combiner::identity();
        forEachRound([&](Count first) {
            State round = Combiner::identity();  // Summing these apart keeps the chain of roundings short.
#pragma unroll
            for (int unit = 0; unit < Program::unroll; ++unit) {
                State states[Program::width];
                evaluate(pointOf(first, unit), loads_[unit], states);
                State next = round;
#pragma unroll
                for (int i = 0; i < Program::width; ++i) next = Combiner::combine(next, states[i]);
                if (exists(first, unit)) round = next;
            }
            total = Combiner::combine(total, round);
        });
        combineTeam<Combiner, true>(team_, total);
        return total;
    }

    /// `evaluate(at, loads, values)` gives the outputs at each point of a unit.
    template <class Evaluate>
    __device__ __forceinline__ void store(Evaluate evaluate) {
        forEachRound([&](Count first) {
#pragma unroll
            for (int unit = 0; unit < Program::unroll; ++unit) {
                typename Program::Values values[Program::width];
                evaluate(pointOf(first, unit), loads_[unit], values);
                if (hasRow_ && exists(first, unit)) program_.store(pointOf(first, unit), values);
            }
        });
    }

private:
    __device__ bool exists(Count first, int unit) const { return first + unit * team_.size < units_; }

    /// A unit past the end is the row's first again, and is then ignored.
    __device__ __forceinline__ Point<Program> pointOf(Count first, int unit) const {
        Point<Program> at = start_;
        at.along[Program::combinedBegin] =
            exists(first, unit) ? (first + unit * team_.size) * Program::width : 0;
        return at;
    }

    __device__ __forceinline__ void load(Count first) {
#pragma unroll
        for (int unit = 0; unit < Program::unroll; ++unit) loads_[unit] = program_.load(pointOf(first, unit));
    }

    /// With the row held there is no loop, so the compiler also keeps what one pass computes for the next.
    template <class Visit>
    __device__ __forceinline__ void forEachRound(Visit visit) {
        if constexpr (Program::holdsRow) {
            visit(Count{team_.member});
        } else {
#pragma unroll 1
            for (Count first = team_.member; first < units_; first += team_.size * Program::unroll) {
                load(first);
                visit(first);
            }
        }
    }

    const Program& program_;
    Count units_;
    Team<Count> team_;
    bool hasRow_;
    Point<Program> start_{};
    typename Program::Loads loads_[Program::unroll];
};

template <class Program>
__device__ __forceinline__ void storeRows(const Program& program, const GeometryOf<Program>& geometry) {
    Rows<Program> rows(program, geometry);
    program.makePasses(rows);
}

}  // namespace kiln::cuda
