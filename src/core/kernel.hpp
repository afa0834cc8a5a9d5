// What the scheduler hands to a backend: a program over an iteration space, and a sink for its values.
#pragma once

#include <bit>
#include <boost/container/small_vector.hpp>
#include <cstdlib>
#include <optional>
#include <variant>
#include <vector>

#include "core/op.hpp"
#include "core/scalar/edges.hpp"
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
    load,      // the element at accesses[slot], or the neighbour that `shifts` names
    gather,    // the element `operands[0]`, s32 or s64, further on than that
    // The draws at the map of accesses[slot]. The operands are the seed and the counter: u64 scalars, or
    // loads of one element.
    uniform,
    normal,
    cast,
    select,  // operands[0] ? operands[1] : operands[2]
    apply,   // `op` on the operands, which are never narrow
    // These combine operands[0], with operands[1] as its position if the combiner tracks one.
    fold,          // over the loop `axis`, in order
    foldRow,       // along the row of a StoreRows
    foldPosition,  // the position that the fold operands[0] found
    argument,      // only in an Operator: member `slot` of its left state, and then of its right one
};

using scalar::Edge;
/// For each axis, how far a neighbour lies from its point; less than the axis is long.
using Shifts = std::array<std::int8_t, maxAxes>;

struct Instruction {
    Action action;
    Type type;
    Op op{};
    Slot slot = none;
    std::array<Value, 3> operands{none, none, none};
    Generator generator{};
    Combiner combiner{};
    std::int16_t axis = none;
    /// A load's, along axes of the kernel's space. With `Edge::fill`, operands[0] is that scalar.
    Shifts shifts{};
    Edge edge{};

    bool isShifted() const { return std::bit_cast<std::uint64_t>(shifts) != 0; }

    bool operator==(const Instruction&) const = default;
};

/// A map that a kernel reads or writes through. With memory, `data` is at coordinates 0 and the offset is 0.
struct Access {
    void* data;
    Type type;
    IndexMap map;

    /// Moves the map's offset into the pointer, if there is one.
    static Access of(void* data, Type type, const IndexMap& map) {
        if (data == nullptr) return {data, type, map};
        return {static_cast<std::byte*>(data) + map.offset * static_cast<Index>(sizeOf(type)),
                type,
                {0, map.strides}};
    }

    bool operator==(const Access&) const = default;
};

/// Writes values at every point. No output overlaps a load.
struct Store {
    struct Output {
        Value value;
        Slot target;
    };
    using Outputs = SmallVector<Output, 2>;
    Outputs outputs;
};

/// A row kernel: a store whose program folds along the one combined axis, and may use the results anywhere in
/// that row. The program has no loop.
struct StoreRows {
    Store::Outputs atPoints;
    /// Folds, which are written once for each row.
    Store::Outputs atRows;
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
    Value startsRun = none;  // b8: 1 where the result starts afresh, else 0

    /// Whether a stretch cannot be summed up by a reduction, which combines in any order. That cannot tell
    /// what a run leaves open, and its product can overflow although no running product does.
    bool needsOrder() const { return startsRun != none || accumulator.combiner == Combiner::Product; }
};

/// A user's associative function of two states, which need not commute or have an identity.
struct Operator {
    /// Arguments, casts, selects and ops; and the kernel's scalars, and loads of one element.
    std::vector<Instruction> program;
    /// One for each member of the state.
    std::vector<Value> results;
};

/// A scan of a tuple by a user's operator, along the one combined axis. The operator is only ever given the
/// results of two neighbouring stretches of one line, the earlier on the left.
struct ScanWith {
    enum class Writes : std::uint8_t {
        everyPoint,
        /// The targets do not move along the line.
        lastPoint,
        /// Member 0 is a tag, u32 or u64, and has no target. Where its result is odd, the others are written
        /// at the coordinate tag / 2 - 1. All lines have the same tags.
        tagged,
    };

    Operator combine;
    Store::Outputs members;
    Writes writes;
};

/// Combines each run of equal keys, taking the points in order; every axis is combined. Run r goes to
/// element r of the targets.
struct ReduceByKey {
    Accumulator accumulator;
    Value key;  // s32, u32 or u64
    Slot keyTarget;
    Slot countTarget;  // one u64: the number of runs
};

/// Writes the values at which `keep` is not zero one after another, taking the points in order; every axis is
/// combined.
struct Compact {
    Value keep;  // b8
    Value value;
    Slot target;
    Slot countTarget;  // one u64: the number written
};

/// Writes a value `offset` elements further on than the target's map says, or combines it with what is there.
struct Scatter {
    Value value;
    Value offset;  // s32 or s64
    Slot target;
    std::optional<Combiner> combiner;
    bool areDistinct;  // no two points go to one element
    /// The array that is written.
    void* first;
    Index elements;
};

using Sink = std::variant<Store, StoreRows, Reduce, Scan, ScanWith, ReduceByKey, Compact, Scatter>;

/// The longest loop of a fold. One thread runs it, and the CPU keeps a tile of values for each of its steps.
inline constexpr Index longestLoop = 128;
/// The longest row of a row kernel: if it runs along memory, and if its neighbours do.
inline constexpr Index longestRow = 1 << 18;
inline constexpr Index longestStridedRow = 256;

/// An axis shorter than this is not worth working on in two-dimensional tiles.
inline constexpr Index shortestTiledAxis = 8;

struct Kernel {
    /// Never empty, with as few axes as the maps allow. Axis 0 is the one along which memory is nearest.
    Space space;
    /// Leading or trailing axes. StoreRows, Reduce and the scans have at least one axis inside and one
    /// outside, if only of 1.
    AxisRange combined;
    /// The axes that folds run along, one each, inner loops first. They lie past the space's rank, but have
    /// their extents in it and their strides in the maps.
    AxisRange loops{maxAxes, maxAxes};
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

    /// For each access, whether memory is read through it. The others are the sink's targets, and positions.
    SmallVector<bool, 16> accessesRead() const {
        SmallVector<bool, 16> isRead(accesses.size());
        const auto note = [&](const Instruction& instruction) {
            if (instruction.action == Action::load || instruction.action == Action::gather)
                isRead[instruction.slot] = true;
        };
        std::ranges::for_each(program, note);
        if (const auto* scan = std::get_if<ScanWith>(&sink))
            std::ranges::for_each(scan->combine.program, note);
        return isRead;
    }

    /// Those along which some load is shifted. Their ends matter, so they stay whole and apart.
    AxisSet shiftedAxes() const {
        AxisSet axes;
        for (const Instruction& instruction : program) {
            if (!instruction.isShifted()) continue;
            for (int axis = 0; axis < space.rank; ++axis)
                axes[axis] = axes[axis] || instruction.shifts[axis] != 0;
        }
        return axes;
    }

    /// The innermost loop along which a map moves, or none.
    int loopOf(const IndexMap& map) const {
        for (int axis = loops.begin; axis < loops.end; ++axis) {
            if (map.strides[axis] != 0) return axis;
        }
        return none;
    }

    /// For each value, the loop whose body it belongs to: the innermost that it varies along, or none.
    SmallVector<int, 32> loopsOfValues() const {
        SmallVector<int, 32> innermost(program.size(), none);
        if (loops.size() == 0) return innermost;
        SmallVector<AxisSet, 32> varies(program.size());
        for (std::size_t i = 0; i < program.size(); ++i) {
            const Instruction& instruction = program[i];
            for (const Value operand : instruction.operands) {
                if (operand != none) varies[i] |= varies[operand];
            }
            const bool hasMap = instruction.slot != none && instruction.action != Action::scalar;
            for (int axis = loops.end - 1; axis >= loops.begin; --axis) {
                if (hasMap && accesses[instruction.slot].map.strides[axis] != 0) varies[i].set(axis);
                if (axis == instruction.axis) varies[i].reset(axis);
                if (varies[i][axis]) innermost[i] = axis;
            }
        }
        return innermost;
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
                   for (int axis = 0; axis < maxAxes; ++axis) {
                       reach += std::abs(access.map.strides[axis]) * (space.extents[axis] - 1);
                   }
                   return reach < limit;
               });
    }
};

}  // namespace kiln::core
