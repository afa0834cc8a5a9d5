// The graph behind arrays. Only the core sees it.
#pragma once

#include <atomic>
#include <boost/container/static_vector.hpp>
#include <memory>
#include <mutex>
#include <optional>
#include <utility>

#include "core/device.hpp"
#include "core/graph_mutex.hpp"
#include "core/kernel.hpp"
#include "core/weak_list.hpp"

namespace kiln::core {

class Recorder;
struct Node;
using NodePtr = std::shared_ptr<Node>;
using Nodes = SmallVector<NodePtr, 4>;

/// A block of a device's pool, or of another library.
struct Buffer {
    Buffer(Device& owningDevice, std::size_t count, std::size_t elementSize);
    Buffer(Device& owningDevice, Type type, Index count) : Buffer(owningDevice, count, sizeOf(type)) {}
    /// Takes over `block`.
    Buffer(Device& owningDevice, std::size_t size, void* block);
    /// Borrows `block`.
    Buffer(Device& owningDevice, std::size_t size, void* block, std::function<void()> itsGiveBack);
    Buffer(const Buffer&) = delete;
    Buffer& operator=(const Buffer&) = delete;
    ~Buffer();

    /// Comes before each piece of work on it is queued.
    void noteUse(Use use) { uses.note(device.streams(), use); }
    bool isBorrowed() const { return giveBack != nullptr; }
    /// Another library may read or write it at any time.
    bool isShared() const { return lenderMayWrite || borrowers > 0; }
    bool isLocked() const;

    Device& device;
    const std::size_t bytes;
    void* const data;
    /// It was the user's, who knows its address.
    const bool wasAdopted = false;
    Uses uses;

    /// Set if it is borrowed. It is called once all work on the memory is done.
    std::function<void()> giveBack;
    bool lenderMayWrite = false;
    bool isReadOnly = false;
    /// A step or a sparse matrix counts on its contents, so it is never lent.
    std::atomic<bool> isFrozen = false;
    /// The libraries that it is lent to, each of which has a reference. Changes under the graph's mutex.
    std::atomic<int> borrowers = 0;

    /// The node through which it is locked or shared, if any. Only compared, never followed.
    std::atomic<const Node*> locker = nullptr;
    /// The node that it was allocated for, and those that share it: slices and reshapes.
    std::weak_ptr<Node> owner;
    WeakList<Node> views;
    /// Replays overwrite it, once those nodes have moved out.
    std::atomic<bool> belongsToStep = false;
    /// Kernels that will read it for a pending node: lowered by some thread, but not yet queued.
    std::atomic<int> readersUnderway = 0;
    std::uint64_t lastWalk = 0;
};
using BufferPtr = std::shared_ptr<Buffer>;

/// Whether there are just so many references to the buffer. If so, other threads have finished with it.
bool hasOnlyUses(const BufferPtr& buffer, long count);

struct Operand {
    NodePtr node;
    /// From the reader's space to the node's elements, counted densely. None: the same element.
    std::optional<IndexMap> map;
};

enum class Form : std::uint8_t {
    scalar,
    position,
    uniform,
    normal,
    view,       // shares its operand's memory once that is stored, if strides can express it
    copy,       // the same, but gets dense memory of its own
    gather,     // the operands are a coordinate for each of `axes`, and then the source
    neighbour,  // the operand's element at `shifts` from each one
    cast,
    select,
    apply,
    reduce,
    argument,  // of a user's operator
};

inline constexpr int maxOperands = maxDims + 1;

/// How to compute a pending node.
struct Expression {
    Expression(Form itsForm, const Dims& dims) : form(itsForm), space(Space::of(dims)) {}

    Form form;
    /// Its points in order are the node's elements in order; for a reduction, the operand's.
    Space space;
    boost::container::static_vector<Operand, maxOperands> operands{};
    Op op{};
    /// A constant's value; a draw's seed and counter. Or those two are its operands, and it has here the
    /// blocks to skip.
    boost::container::static_vector<Scalar, 2> scalars{};
    Generator generator{};
    /// A constant's: the equal one that formulas read in its place.
    std::weak_ptr<Node> twin{};

    /// Those that a reduction combines, or a gather computes.
    AxisSet axes{};

    /// A neighbour's. Its fill is its scalar.
    Shifts shifts{};
    Edge edge{};

    Combiner combiner{};
    bool yieldsPosition = false;
    /// An extremum and its position are two nodes that one kernel fills.
    std::weak_ptr<Node> sibling{};

    /// A draw's memory, taken at the call so that a failure is reported there.
    BufferPtr reserved{};

    /// Upper bounds, kept in O(1): the nodes that this one reaches, and the bytes of their buffers.
    int size = 1;
    std::size_t inputBytes = 0;
    /// The largest array among them.
    std::size_t largestBytes = 0;
    /// It was, or reached, a pending reduction when it was made.
    bool reachesReduction = false;
    /// It depends on an argument of an operator, and so has no value.
    bool isTraced = false;
    /// Its place in the order of creation.
    std::uint64_t serial = 0;
    /// A kernel has already computed it without storing it, while something else could still read it.
    bool consumed = false;
    /// `finish` is to evaluate it. Cleared at the first attempt, so that one failure is reported once.
    bool isDeferred = false;

    bool onlyMoves() const { return form == Form::view || form == Form::copy; }
    bool readsElsewhere() const { return form == Form::gather || form == Form::neighbour; }
    bool isElementWise() const { return form == Form::cast || form == Form::select || form == Form::apply; }
    bool isDraw() const { return form == Form::uniform || form == Form::normal; }
};

/// A value. It is pending until a result is published, and then drops its expression.
struct Node {
    Node(Device* owningDevice, Type elementType, const Dims& shape)
        : device(owningDevice), type(elementType), dims(shape) {}
    Node(const Node&) = delete;
    Node& operator=(const Node&) = delete;
    ~Node();

    bool isPending() const { return expression != nullptr; }
    bool isHeld() const { return handles.load(std::memory_order_relaxed) > 0; }
    std::size_t bytes() const { return static_cast<std::size_t>(dims.elements()) * sizeOf(type); }
    std::byte* first() const {
        return static_cast<std::byte*>(buffer->data) + layout.offset * static_cast<Index>(sizeOf(type));
    }

    Device* const device;
    const Type type;
    const Dims dims;
    std::atomic<int> handles = 0;

    std::unique_ptr<Expression> expression;
    BufferPtr buffer;
    Layout layout;
    std::uint64_t lastWalk = 0;

    /// The one that it was made under, while that lasts.
    Recorder* recorder = nullptr;
    /// It is empty, and something has asked for its shape, as every use of it does.
    std::atomic<bool> wasMeasured = false;
};

NodePtr newNode(Device& device, Type type, const Dims& dims);
/// With an expression, which has no operands yet.
NodePtr newNode(Device& device, Type type, const Dims& dims, Form form);

// The functions below need the graph's mutex.

/// Those that are stored in it.
Nodes nodesIn(Buffer& buffer);

/// Makes `buffer` the node's own dense memory, and returns the expression for the caller to drop unlocked.
[[nodiscard]] std::unique_ptr<Expression> publish(const NodePtr& node, const BufferPtr& buffer);

/// Lets `view` share the memory of the stored `base`, if strides can express `map` there.
bool share(const NodePtr& view, const Node& base, const IndexMap& map);

/// A mark that no node or buffer has as its `lastWalk`.
std::uint64_t beginWalk();

/// Visits `root` and every node that it reaches, once each.
template <class Visit>
void walk(const NodePtr& root, Visit visit) {
    const std::uint64_t mark = beginWalk();
    SmallVector<const NodePtr*, 32> waiting{&root};
    while (!waiting.empty()) {
        const NodePtr& node = *waiting.back();
        waiting.pop_back();
        if (std::exchange(node->lastWalk, mark) == mark) continue;
        visit(node);
        if (!node->isPending()) continue;
        for (const Operand& operand : node->expression->operands) waiting.push_back(&operand.node);
    }
}

}  // namespace kiln::core
