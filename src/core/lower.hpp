// Fusion: turns pending nodes into the program of one kernel.
#pragma once

#include <span>

#include "core/node.hpp"

namespace kiln::core {

/// The most that one kernel's pointers, strides and scalars may take: CUDA 12.0 passes 4096 bytes.
inline constexpr std::size_t maxArgumentBytes = 3584;
inline constexpr std::size_t maxInstructions = 512;

/// Stands in for a stored node whose strides a kernel cannot read through. The node itself has to stay where
/// it is, since a write through it must still reach its parent.
struct DenseCopy {
    NodePtr original;
    NodePtr copy;
};
using DenseCopies = std::span<const DenseCopy>;

/// A stored copy if there is one, else the node itself. Needs the graph's mutex.
const NodePtr& standIn(DenseCopies copies, const NodePtr& node);

/// The values that a sink wants.
struct Request {
    Space space;
    AxisSet combined{};
    /// A scan needs its axis in one piece.
    bool splitsCombinedAxes = true;
    /// Each has one element for each point of the space.
    Nodes inputs{};
    /// The inputs are about to be stored densely, and other nodes may be stored beside them.
    bool storesInputs = false;
    /// The sink can store other nodes, and can become a StoreRows.
    bool nestsReductions = false;
    /// The arguments that the sink has beyond its targets.
    std::size_t sinkBytes = 0;
};

struct Lowered {
    /// The program, over the request's space with some axes split. The sink is still to be added.
    Kernel kernel;
    Space requested;
    AxisSet combined;

    struct Extra {
        NodePtr node;
        Value value;
    };

    /// Those of the request's inputs.
    SmallVector<Value, 4> values;
    /// Other nodes to store densely: with an element for each point, and for each row.
    SmallVector<Extra, 2> extraOutputs;
    SmallVector<Extra, 2> extraRowOutputs;
    /// The program folds along the one axis in `combined`.
    bool hasRows = false;
    /// What the program loads from; it must stay held until the kernel is queued.
    SmallVector<BufferPtr, 8> buffers;

    /// If there are any, the rest means nothing: these need to be stored first, or else a dense copy.
    Nodes prerequisites;
    /// Likewise: the inputs do not fit in one kernel together.
    bool needsFewerInputs = false;

    bool isReady() const { return prerequisites.empty() && !needsFewerInputs; }

    /// Adds an access whose map is over the request's space.
    Slot addAccess(Type type, const IndexMap& map, void* data = nullptr);
    /// Adds an access that numbers the points of some of the kernel's axes.
    Slot addDenseAccess(Type type, AxisSet axes = AxisSet().set());
};

/// Needs the graph's mutex.
Lowered lower(const Request& request, DenseCopies copies = {});

}  // namespace kiln::core
