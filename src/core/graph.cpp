#include "core/graph.hpp"

#include "core/bounds.hpp"
#include "core/deferred.hpp"
#include "core/pressure.hpp"
#include "core/recorder.hpp"
#include "core/scheduler.hpp"
#include "core/step.hpp"
#include "core/write_through.hpp"

namespace kiln::core::graph {
namespace {

void addOperand(Node& node, const Array& operand, const IndexMap& map) {
    node.expression->operands.push_back({operand.node(), map});
}

void addStretchedOperand(Node& node, const Array& operand) {
    Operand& added = node.expression->operands.emplace_back();
    added.node = operand.node();
    if (operand.dims() != node.dims) added.map = Space::of(operand.dims()).denseMap();
}

bool readsLockedMemory(const Expression& expression) {
    return std::ranges::any_of(expression.operands, [](const Operand& operand) {
        return operand.node->buffer && operand.node->buffer->locker != nullptr;
    });
}

/// Marks and checks a node that depends on an argument of an operator.
bool traces(Node& node) {
    Expression& expression = *node.expression;
    expression.isTraced = expression.form == Form::argument ||
                          std::ranges::any_of(expression.operands, [](const Operand& operand) {
                              return operand.node->isPending() && operand.node->expression->isTraced;
                          });
    if (!expression.isTraced) return false;
    if (expression.form == Form::reduce || expression.readsElsewhere())
        fail(Status::notSupported, "only element-wise functions take the arguments of an operator");
    if (node.dims != Dims())
        fail(Status::size, "an operator works on single elements, but this would give ", node.dims);
    return true;
}

/// Lets a formula take constants by value, so that it neither reads nor holds the memory that one gets later.
/// A single element, as every literal is, is not worth a second node.
void readTwinsOfConstants(Expression& formula) {
    for (Operand& operand : formula.operands) {
        const Node& read = *operand.node;
        if (!read.isPending() || read.expression->form != Form::scalar || read.dims == Dims()) continue;
        NodePtr twin = read.expression->twin.lock();
        if (!twin) {
            Recorder::noteUse(read);
            const Recorder::Pause pause(Recorder::isGiven(read));
            twin = newNode(*read.device, read.type, read.dims);
            twin->expression = std::make_unique<Expression>(*read.expression);
            read.expression->twin = twin;
        }
        operand.node = std::move(twin);
    }
}

/// Enters a finished node into the graph. Returns what must be evaluated at once because of it, if anything.
/// Needs the graph's mutex.
NodePtr enter(const NodePtr& node) {
    if (traces(*node)) return nullptr;
    if (node->expression->isElementWise()) readTwinsOfConstants(*node->expression);
    estimateBounds(*node);
    rememberPending(node);
    const Expression& expression = *node->expression;
    if (readsLockedMemory(expression)) return node;
    // Any thread may evaluate what is deferred, and a recording would miss that.
    if ((expression.form == Form::reduce || expression.isDraw()) && node->recorder == nullptr) {
        if (EagerScope::isActive()) return node;
        if (NodePtr overdue = defer(node)) return overdue;
    }
    return chooseCut(node);
}

Array settle(const NodePtr& node, NodePtr cut) {
    while (cut) {
        evaluate(Nodes{cut});
        const std::scoped_lock lock(graphMutex());
        cut = chooseCut(node);
    }
    relievePressure(node);
    return Array(node);
}

Array add(const NodePtr& node) {
    std::unique_lock lock(graphMutex());
    NodePtr cut = enter(node);
    lock.unlock();
    return settle(node, std::move(cut));
}

template <class... Operands>
NodePtr elementwise(Form form, Type type, const Dims& dims, const Array& first, const Operands&... others) {
    NodePtr node = newNode(*first.device(), type, dims, form);
    addStretchedOperand(*node, first);
    (addStretchedOperand(*node, others), ...);
    return node;
}

NodePtr reduction(Combiner combiner, Type type, const Array& in, AxisSet axes) {
    Dims dims = in.dims();
    for (int axis = 0; axis < maxDims; ++axis) {
        if (axes[axis]) dims[axis] = 1;
    }
    NodePtr node = newNode(*in.device(), type, dims, Form::reduce);
    Expression& expression = *node->expression;
    expression.space = Space::of(in.dims());
    expression.operands.push_back({in.node(), std::nullopt});
    expression.combiner = combiner;
    expression.axes = axes;
    return node;
}

}  // namespace

Array constant(Device& device, const Scalar& value, const Dims& dims) {
    const NodePtr node = newNode(device, value.type(), dims, Form::scalar);
    node->expression->scalars = {value};
    return add(node);
}

Array positions(Device& device, const Dims& dims) {
    const Type type = dims.elements() <= scalar::highest<scalar::u32>() ? Type::u32 : Type::u64;
    return add(newNode(device, type, dims, Form::position));
}

Array argument(Device& device, Type type) { return add(newNode(device, type, Dims(), Form::argument)); }

Array draw(Device& device, Generator generator, Distribution distribution, Type type, const Dims& dims,
           const std::shared_ptr<RandomStream>& stream) {
    const Form form = distribution == Distribution::uniform ? Form::uniform : Form::normal;
    const NodePtr node = newNode(device, type, dims, form);
    Expression& expression = *node->expression;
    expression.generator = generator;
    expression.reserved = std::make_shared<Buffer>(device, type, dims.elements());
    const scalar::u64 blocks = ceilDiv(dims.elements(), drawsInBlock(type));
    if (Step* step = Step::active()) {
        const auto [seed, counter, further] = step->takeBlocks(stream, blocks);
        addOperand(*node, seed, {});
        addOperand(*node, counter, {});
        expression.scalars = {Scalar(scalar::u64{further})};
    } else {
        const std::scoped_lock lock(stream->mutex);
        expression.scalars = {Scalar(scalar::u64{stream->seed}), Scalar(scalar::u64{stream->counter})};
        stream->counter += blocks;
    }
    return add(node);
}

Array view(const Array& in, const Dims& dims, const Layout& layout) {
    const NodePtr node = newNode(*in.device(), in.type(), dims, Form::view);
    const IndexMap map = IndexMap::of(layout);
    {
        const std::scoped_lock lock(graphMutex());
        if (!in.node()->isPending() && share(node, *in.node(), map)) {
            node->expression.reset();
            return Array(node);
        }
    }
    addOperand(*node, in, map);
    return add(node);
}

Array rearrange(const Array& in, const Dims& dims, const Space& space, const IndexMap& map) {
    const NodePtr node = newNode(*in.device(), in.type(), dims, Form::copy);
    node->expression->space = space;
    addOperand(*node, in, map);
    return add(node);
}

Array gather(const Array& in, const Dims& dims, const Coordinates& coordinates) {
    const NodePtr node = newNode(*in.device(), in.type(), dims, Form::gather);
    for (int axis = 0; axis < maxDims; ++axis) {
        if (!coordinates[axis]) continue;
        node->expression->axes.set(axis);
        addStretchedOperand(*node, *coordinates[axis]);
    }
    node->expression->operands.push_back({in.node(), std::nullopt});
    return add(node);
}

Array neighbour(const Array& in, const Shifts& shifts, Edge edge, const Scalar& fill) {
    const NodePtr node = elementwise(Form::neighbour, in.type(), in.dims(), in);
    node->expression->shifts = shifts;
    node->expression->edge = edge;
    node->expression->scalars = {fill};
    return add(node);
}

Array cast(const Array& in, Type type) { return add(elementwise(Form::cast, type, in.dims(), in)); }

Array apply(Op op, const Array& in) {
    const NodePtr node = elementwise(Form::apply, resultType(op, in.type()), in.dims(), in);
    node->expression->op = op;
    return add(node);
}

Array apply(Op op, const Array& lhs, const Array& rhs, const Dims& dims) {
    const NodePtr node = elementwise(Form::apply, resultType(op, lhs.type()), dims, lhs, rhs);
    node->expression->op = op;
    return add(node);
}

Array select(const Array& condition, const Array& whereTrue, const Array& whereFalse, const Dims& dims) {
    return add(elementwise(Form::select, whereTrue.type(), dims, condition, whereTrue, whereFalse));
}

Array reduce(Combiner combiner, const Array& in, AxisSet axes) {
    return add(reduction(combiner, in.type(), in, axes));
}

std::pair<Array, Array> locate(Combiner combiner, const Array& in, AxisSet axes) {
    const NodePtr value = reduction(combiner, in.type(), in, axes);
    const NodePtr position = reduction(combiner, Type::u32, in, axes);
    position->expression->yieldsPosition = true;
    position->expression->sibling = value;
    value->expression->sibling = position;
    // Evaluating either evaluates both, and any thread may do that once the lock is released.
    std::unique_lock lock(graphMutex());
    const NodePtr valueCut = enter(value);
    const NodePtr positionCut = enter(position);
    lock.unlock();
    return {settle(value, valueCut), settle(position, positionCut)};
}

}  // namespace kiln::core::graph
