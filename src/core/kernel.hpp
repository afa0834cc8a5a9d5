// What the scheduler hands to a backend: a program over an iteration space, and a sink for its values.
#pragma once

#include <boost/container/small_vector.hpp>
#include <cstdlib>
#include <variant>

#include "core/op.hpp"
#include "core/space.hpp"

namespace kiln::core {

template <class T, std::size_t inlineCapacity>
using SmallVector = boost::container::small_vector<T, inlineCapacity>;

/// The index of the instruction that computes a value.
using Value = std::int16_t;
/// An index into a kernel's accesses or scalars.
using Slot = std::int16_t;
inline constexpr std::int16_t none = -1;

enum class Action : std::uint8_t {
    scalar,    // scalars[slot]
    position,  // the map of accesses[slot] itself, as u32 or u64
    load,      // the element at accesses[slot]
    gather,    // the element `operands[0]`, s32 or s64, further on than that
    uniform,  // the draw at the map of accesses[slot]; the operands are the seed and the counter, u64 scalars
    normal,
    cast,
    select,  // operands[0] ? operands[1] : operands[2]
    apply,   // `op` on the operands, which are never f16
};

struct Instruction {
    Action action;
    Type type;
    Op op{};
    Slot slot = none;
    std::array<Value, 3> operands{none, none, none};
    Generator generator{};

    bool operator==(const Instruction&) const = default;
};

/// A map that a kernel reads or writes through. With memory, `data` is at coordinates 0 and the offset is 0.
struct Access {
    void* data;
    Type type;
    IndexMap map;

    bool operator==(const Access&) const = default;
};

/// Writes values at every point. No output overlaps a load.
struct Store {
    struct Output {
        Value value;
        Slot target;
    };
    SmallVector<Output, 2> outputs;
};

struct Accumulator {
    Combiner combiner;
    Value value;
    Slot target = none;
    Value position = none;  // u32, where the combiner tracks one
    Slot positionTarget = none;
};

/// Combines over the combined axes, in any order, and writes once for each point of the kept axes.
struct Reduce {
    SmallVector<Accumulator, 2> accumulators;
};

/// Writes the running result, this point included, along the one combined axis.
struct Scan {
    Accumulator accumulator;
};

/// Combines each run of equal keys, taking the points in order; every axis is combined. Run r goes to
/// element r of the targets.
struct ReduceByKey {
    Accumulator accumulator;
    Value key;  // s32, u32 or u64
    Slot keyTarget;
    Slot countTarget;  // one u64: the number of runs
};

using Sink = std::variant<Store, Reduce, Scan, ReduceByKey>;

/// An axis shorter than this is not worth working on in two-dimensional tiles.
inline constexpr Index shortestTiledAxis = 8;

struct Kernel {
    /// Never empty, with as few axes as the maps allow. Axis 0 is the one along which memory is nearest.
    Space space;
    /// Leading or trailing axes. Reduce and Scan have at least one axis inside and one outside, if only of 1.
    AxisRange combined;
    /// Operands come before their uses, and equal instructions are merged.
    SmallVector<Instruction, 32> program;
    SmallVector<Access, 8> accesses;
    SmallVector<Scalar, 8> scalars;
    Sink sink;

    Type typeOf(Value value) const { return program[value].type; }

    /// Whether neighbours in memory are combined with each other, rather than kept apart.
    bool combinesInnerAxes() const { return combined.contains(0); }
    AxisRange kept() const {
        if (combined.size() == 0) return {0, space.rank};
        return combinesInnerAxes() ? AxisRange{combined.end, space.rank} : AxisRange{0, combined.begin};
    }

    /// Whether some load is contiguous along `axis` and jumps along axis 0.
    bool transposes(int axis = 1) const {
        if (space.extents[0] < shortestTiledAxis || space.extents[axis] < shortestTiledAxis) return false;
        return std::ranges::any_of(program, [&](const Instruction& instruction) {
            if (instruction.action != Action::load) return false;
            const PerAxis& strides = accesses[instruction.slot].map.strides;
            return std::abs(strides[axis]) == 1 && std::abs(strides[0]) > 1;
        });
    }

    /// Whether counts of points and distances from `data` fit in 32 signed bits, with room to round up.
    bool fitsIn32Bits() const {
        constexpr Index limit = (Index{1} << 31) - (Index{1} << 26);
        return space.points() < limit && std::ranges::all_of(accesses, [&](const Access& access) {
                   Index reach = 0;
                   for (int axis = 0; axis < space.rank; ++axis) {
                       reach += std::abs(access.map.strides[axis]) * (space.extents[axis] - 1);
                   }
                   return reach < limit;
               });
    }
};

}  // namespace kiln::core
