#include "core/lower.hpp"

#include "core/compose.hpp"

namespace kiln::core {
namespace {

/// Recomputing a broadcast operand is cheaper than a launch of its own until both of these are reached.
constexpr Index manyRepeats = 4;
constexpr Index manyPoints = 1 << 15;
/// Constants, ranges and the like: up to this many nodes with no memory behind them are free to repeat.
constexpr int trivialSize = 4;

template <class Container, class Item>
auto indexOrAppend(Container& items, const Item& item) {
    const auto found = std::ranges::find(items, item);
    const auto index = static_cast<std::int16_t>(found - items.begin());
    if (found == items.end()) items.push_back(item);
    return index;
}

bool isFreeToRepeat(const Expression& expression) {
    return expression.onlyMoves() || (expression.inputBytes == 0 && expression.size <= trivialSize);
}

/// One attempt to lower a request over a given space. It ends early if it wants an axis split.
class Lowering {
public:
    Lowering(const Request& request, Lowered& out)
        : request_(request), out_(out), dense_(space().denseMap()) {}

    std::optional<Split> run() {
        for (const NodePtr& input : request_.inputs) {
            out_.values.push_back(valueOf(input));
            if (split_) return split_;
        }
        if (out_.isReady() && isTooLarge()) shrink();
        if (!out_.isReady()) return std::nullopt;

        for (const Visit& visit : visits_) {
            const NodePtr& node = *visit.node;
            if (node->isPending()) node->expression->consumed = true;
            if (visit.isExtraOutput) {
                out_.extraOutputs.push_back(node);
                out_.values.push_back(visit.value);
            }
        }
        return std::nullopt;
    }

private:
    /// A node as read through one map, from the kernel's space to the node's elements.
    struct Visit {
        const NodePtr* node;
        IndexMap map;
        Value value = none;
        bool isExtraOutput = false;
    };

    struct Frame {
        Visit visit;
        std::size_t nextOperand = 0;
        std::array<Value, 3> operands{none, none, none};
    };

    Kernel& kernel() { return out_.kernel; }
    const Space& space() const { return out_.kernel.space; }

    Value valueOf(const NodePtr& root) {
        Value value = enter(root, dense_);
        while (!frames_.empty() && !split_) {
            Frame& frame = frames_.back();
            const Expression& expression = *(*frame.visit.node)->expression;
            if (frame.nextOperand > 0) frame.operands[frame.nextOperand - 1] = value;
            // A gather reads its source, the last operand, from memory by itself.
            const std::size_t count = expression.operands.size() - (expression.form == Form::gather ? 1 : 0);
            if (frame.nextOperand == count) {
                value = frame.visit.value = emit(frame);
                visits_.push_back(frame.visit);
                frames_.pop_back();
                continue;
            }
            const Operand& operand = expression.operands[frame.nextOperand++];
            const std::optional<IndexMap> map = mapOf(operand, frame.visit);
            value = map ? enter(operand.node, *map) : none;
        }
        return value;
    }

    /// Gives the value if no operand has to be visited for it; else pushes a frame.
    Value enter(const NodePtr& node, IndexMap map) {
        if (node->isPending() && node->expression->form == Form::scalar) map = {};
        bool seenThroughOtherMap = false;
        for (const Visit& visit : visits_) {
            if (*visit.node != node) continue;
            if (visit.map == map) return visit.value;
            seenThroughOtherMap = true;
        }
        if (!node->isPending()) return load(node, map);

        const Expression& expression = *node->expression;
        const bool repeatsWork = !isFreeToRepeat(expression) && (seenThroughOtherMap || isBroadcast(map));
        const bool keep = isWorthKeeping(node);
        const bool isExtraOutput =
            keep && request_.storesInputs && map == dense_ && node->dims.elements() == space().points();
        if (expression.form == Form::reduce || repeatsWork || (keep && !isExtraOutput)) return require(node);
        frames_.push_back({{&node, map, none, isExtraOutput}});
        return none;
    }

    bool isBroadcast(const IndexMap& map) const {
        Index repeats = 1;
        for (int axis = 0; axis < space().rank; ++axis) {
            if (map.strides[axis] == 0) repeats *= space().extents[axis];
        }
        return repeats >= manyRepeats && space().points() >= manyPoints;
    }

    bool isStoredInput(const NodePtr& node) const {
        return request_.storesInputs && std::ranges::count(request_.inputs, node) > 0;
    }

    /// A second kernel wants what a handle holds, so a third probably will.
    bool isWorthKeeping(const NodePtr& node) const {
        const Expression& expression = *node->expression;
        return expression.consumed && node->isHeld() && expression.form != Form::view &&
               node->bytes() <= expression.inputBytes && !isStoredInput(node);
    }

    Value require(const NodePtr& node) {
        if (isStoredInput(node) && request_.inputs.size() > 1) {
            out_.needsFewerInputs = true;
        } else {
            indexOrAppend(out_.prerequisites, node);
        }
        return none;
    }

    /// If the maps do not compose, asks for a split, or else for the node to be made dense.
    std::optional<IndexMap> through(const NodePtr& node, const IndexMap& into, const Space& inner,
                                    const IndexMap& onward) {
        const Composition composed = compose(space(), into, inner, onward);
        if (const auto* map = std::get_if<IndexMap>(&composed)) return *map;
        const auto* split = std::get_if<Split>(&composed);
        if (split != nullptr && canSplit(split->axis)) {
            split_ = *split;
        } else {
            require(node);
        }
        return std::nullopt;
    }

    bool canSplit(int axis) const {
        // A sink that combines may have to add an axis of 1, to have one of each sort.
        const int room = request_.storesInputs ? maxAxes : maxAxes - 1;
        return space().rank < room && (request_.splitsCombinedAxes || !out_.combined[axis]);
    }

    std::optional<IndexMap> mapOf(const Operand& operand, const Visit& reader) {
        if (!operand.map) return reader.map;
        return through(*reader.node, reader.map, (*reader.node)->expression->space, *operand.map);
    }

    Slot accessTo(const Node& node, IndexMap map) {
        void* data = node.first() + std::exchange(map.offset, 0) * static_cast<Index>(sizeOf(node.type));
        indexOrAppend(out_.buffers, node.buffer);
        return accessTo(data, node.type, map);
    }

    Slot accessTo(void* data, Type type, const IndexMap& map) {
        auto& accesses = kernel().accesses;
        const auto found = std::ranges::find_if(accesses, [&](const Access& access) {
            return access.data == data && access.type == type && access.map == map;
        });
        const auto slot = static_cast<Slot>(found - accesses.begin());
        if (found == accesses.end()) accesses.push_back({data, type, map});
        return slot;
    }

    Value load(const NodePtr& node, const IndexMap& map) {
        std::optional<IndexMap> inMemory = map;
        if (!node->layout.isContiguous(node->dims)) {
            inMemory = through(node, map, Space::of(node->dims), IndexMap::of({0, node->layout.strides}));
        }
        if (!inMemory) return none;
        return out_.add({.action = Action::load, .type = node->type, .slot = accessTo(*node, *inMemory)});
    }

    /// Scalars are not merged by value, or their values would change the kernel's structure.
    Value scalar(const Scalar& value) {
        kernel().scalars.push_back(value);
        const auto slot = static_cast<Slot>(kernel().scalars.size() - 1);
        return out_.add({.action = Action::scalar, .type = value.type(), .slot = slot});
    }

    Value cast(Value value, Type type) {
        return out_.add({.action = Action::cast, .type = type, .operands = {value, none, none}});
    }

    Value apply(Op op, Type operandType, std::array<Value, 3> operands) {
        const bool isHalf = operandType == Type::f16;
        if (isHalf) {
            for (int i = 0; i < info(op).arity; ++i) operands[i] = cast(operands[i], Type::f32);
        }
        const Type type = resultType(op, isHalf ? Type::f32 : operandType);
        const Value value = out_.add({.action = Action::apply, .type = type, .op = op, .operands = operands});
        return isHalf && type != resultType(op, operandType) ? cast(value, resultType(op, operandType))
                                                             : value;
    }

    Value gather(const Frame& frame) {
        const Operand& source = (*frame.visit.node)->expression->operands.back();
        const Node& node = *source.node;
        if (node.isPending() || !node.layout.isContiguous(node.dims)) return require(source.node);
        const std::optional<IndexMap> map = mapOf(source, frame.visit);
        return map ? out_.add({Action::gather, node.type, {}, accessTo(node, *map), frame.operands}) : none;
    }

    Value emit(const Frame& frame) {
        const Node& node = **frame.visit.node;
        const Expression& expression = *node.expression;
        const auto mapSlot = [&] { return accessTo(nullptr, node.type, frame.visit.map); };
        const auto draw = [&](Action action) {
            const std::array operands{scalar(expression.scalars[0]), scalar(expression.scalars[1]), none};
            return out_.add({action, node.type, {}, mapSlot(), operands});
        };
        switch (expression.form) {
            case Form::scalar: return scalar(expression.scalars[0]);
            case Form::position: return out_.add({Action::position, node.type, {}, mapSlot()});
            case Form::uniform: return draw(Action::uniform);
            case Form::normal: return draw(Action::normal);
            case Form::view:
            case Form::copy: return frame.operands[0];
            case Form::gather: return gather(frame);
            case Form::cast: return cast(frame.operands[0], node.type);
            case Form::select: return out_.add({Action::select, node.type, {}, none, frame.operands});
            case Form::apply: return apply(expression.op, expression.operands[0].node->type, frame.operands);
            case Form::reduce: break;
        }
        fail(Status::internal, "a reduction was fused into a program");
    }

    bool isTooLarge() const {
        const Kernel& lowered = out_.kernel;
        const auto outputs =
            2 * request_.inputs.size() + std::ranges::count_if(visits_, &Visit::isExtraOutput);
        std::size_t bytes = (lowered.accesses.size() + outputs) * sizeof(Index) * (space().rank + 1);
        for (const Scalar& value : lowered.scalars) bytes += std::max(sizeOf(value.type()), sizeof(Index));
        return bytes > maxArgumentBytes || lowered.program.size() > maxInstructions;
    }

    /// Cuts a single expression as near to its middle as it can be cut.
    void shrink() {
        out_.needsFewerInputs =
            request_.inputs.size() > 2 || (request_.storesInputs && request_.inputs.size() > 1);
        if (out_.needsFewerInputs) return;
        const auto canCut = [&](const Visit& visit) {
            return (*visit.node)->isPending() && !isStoredInput(*visit.node);
        };
        int largest = 0;
        for (const Visit& visit : visits_) {
            if (canCut(visit)) largest = std::max(largest, (*visit.node)->expression->size);
        }
        const auto offCentre = [&](const Visit& visit) {
            return canCut(visit) ? std::abs((*visit.node)->expression->size - largest / 2) : largest + 1;
        };
        require(*std::ranges::min(visits_, {}, offCentre).node);
    }

    const Request& request_;
    Lowered& out_;
    IndexMap dense_;
    SmallVector<Visit, 16> visits_;
    SmallVector<Frame, 8> frames_;
    std::optional<Split> split_;
};

/// Starts again, with one axis split in two. The points keep their order.
void restart(Lowered& lowered, const Split& split) {
    const Space coarse = lowered.kernel.space;
    const AxisSet combined = lowered.combined;
    const Space requested = lowered.requested;
    lowered = {};
    lowered.requested = requested;
    Space& fine = lowered.kernel.space;
    const auto append = [&](int axis, Index extent) {
        lowered.combined[fine.rank] = combined[axis];
        fine.append(extent);
    };
    for (int axis = 0; axis < coarse.rank; ++axis) {
        if (axis == split.axis) append(axis, split.inner);
        append(axis, coarse.extents[axis] / (axis == split.axis ? split.inner : 1));
    }
}

}  // namespace

Slot Lowered::addAccess(Type type, const IndexMap& map, void* data) {
    // The kernel's space only splits the requested one, so this always composes.
    const Composition composed = compose(kernel.space, kernel.space.denseMap(), requested, map);
    kernel.accesses.push_back({data, type, std::get<IndexMap>(composed)});
    return static_cast<Slot>(kernel.accesses.size() - 1);
}

Value Lowered::add(const Instruction& instruction) { return indexOrAppend(kernel.program, instruction); }

Lowered lower(const Request& request) {
    Lowered lowered;
    lowered.requested = request.space;
    for (int axis = 0; axis < request.space.rank; ++axis) {
        if (request.space.extents[axis] == 1) continue;
        lowered.combined[lowered.kernel.space.rank] = request.combined[axis];
        lowered.kernel.space.append(request.space.extents[axis]);
    }
    while (const std::optional<Split> split = Lowering(request, lowered).run()) restart(lowered, *split);
    return lowered;
}

}  // namespace kiln::core
