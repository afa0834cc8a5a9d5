#include "core/lower.hpp"

#include "core/compose.hpp"
#include "core/nesting.hpp"
#include "core/program.hpp"
#include "core/random_stream.hpp"
#include "core/recorder.hpp"
#include "core/shifts.hpp"

namespace kiln::core {
namespace {

/// Recomputing a broadcast operand is cheaper than a launch of its own until both of these are reached.
constexpr Index manyRepeats = 4;
constexpr Index manyPoints = 1 << 15;
/// Constants, ranges and the like: up to this many nodes with no memory behind them are free to repeat.
constexpr int trivialSize = 8;
/// Reading one element in this many of a draw costs less than storing it, in any order.
constexpr Index sparseDraw = 32;
/// A computed node may be read in this many parts, such as an image's channels. More would let a chain of
/// them multiply.
constexpr int mostParts = 4;
/// Each is a pass over the row.
constexpr int maxRowFolds = 4;

bool isFreeToRepeat(const Expression& expression) {
    return expression.onlyMoves() ||
           (expression.inputBytes == 0 && expression.size <= trivialSize && !expression.reachesReduction);
}

/// A second kernel wants it, so a third probably will.
bool isWorthKeeping(const Node& node) {
    const Expression& expression = *node.expression;
    if (!expression.consumed || expression.form == Form::view) return false;
    return expression.form == Form::reduce || node.bytes() <= expression.inputBytes;
}

/// One attempt to lower a request over a given space. It ends early if it wants an axis split.
class Lowering {
public:
    Lowering(const Request& request, DenseCopies copies, const NodePtr*& splitter, Lowered& out)
        : request_(request),
          copies_(copies),
          splitter_(splitter),
          out_(out),
          program_(out.kernel),
          dense_(space().denseMap()),
          axes_(space()) {
        if (!request.nestsReductions) return;
        while (axes_.rank < maxAxes) axes_.append(1);
    }

    std::optional<Split> run() {
        for (const NodePtr& input : request_.inputs) {
            out_.values.push_back(valueOf(input));
            if (split_) return split_;
        }
        if (row_ != none) requireLoops();
        if (out_.isReady() && isTooLarge()) shrink();
        if (!out_.isReady()) return std::nullopt;

        for (const Visit& visit : visits_) {
            const NodePtr& node = *visit.node;
            // What a formula shares only with itself, as a stencil does its taps, has no other reader.
            if (node->isPending() &&
                node.use_count() > (node->expression->reachesReduction ? 1 : visit.readers))
                node->expression->consumed = true;
            if (!visit.isExtraOutput) continue;
            (visit.foldsRow ? out_.extraRowOutputs : out_.extraOutputs).push_back({node, visit.value});
        }
        out_.hasRows = row_ != none;
        if (out_.hasRows) out_.combined.set(row_);
        return std::nullopt;
    }

private:
    /// A node as read through one map, from the outer space to the node's elements.
    struct Visit {
        const NodePtr* node;
        IndexMap map;
        int gather = 0;
        /// The innermost loop that was open.
        int loop = none;
        /// For a reduction, the loop or the row that it runs along.
        int foldAxis = none;
        bool foldsRow = false;
        Value value = none;
        int readers = 1;
        bool isExtraOutput = false;
        /// A handle can still reach it, pending, once the kernel has run.
        bool survives = false;
    };

    struct Frame {
        Visit visit;
        std::size_t nextOperand = 0;
        std::array<Value, maxOperands> operands{none, none, none, none, none};
        /// What there was when it was entered.
        std::size_t prerequisites = 0;
        int rowUses = 0;
        /// It is read so often that it has to be stored, unless it turns out to be computed once for each
        /// row.
        bool isRepeated = false;
        /// A reduction whose operand cannot be read from inside this kernel.
        bool isRefused = false;
        /// A neighbour's, along the kernel's axes.
        Shifts shifts{};
    };

    /// While a gather's source is being visited, maps start from the source's own axes. Each load there then
    /// finds its address from the gather's coordinates, so the source's arithmetic fuses too. A neighbour is
    /// a gather whose loads are shifted instead.
    struct Gather {
        int number;
        Frame frame;
        Space source;

        const Expression& expression() const { return *(*frame.visit.node)->expression; }
    };

    const Space& space() const { return out_.kernel.space; }
    const Space& outerSpace() const { return gather_ ? gather_->source : axes_; }
    bool isBelowNeighbour() const { return gather_ && gather_->expression().form == Form::neighbour; }

    Value valueOf(const NodePtr& root) {
        Value value = enter(root, dense_);
        while (!frames_.empty() && !split_) {
            Frame& frame = frames_.back();
            if (frame.nextOperand > 0) frame.operands[frame.nextOperand - 1] = value;
            if (frame.nextOperand < (*frame.visit.node)->expression->operands.size()) {
                value = enterNextOperand(frame);
                continue;
            }
            value = frame.visit.value = leave(frame);
            if (mustBeStored(frame)) {
                out_.prerequisites.resize(frame.prerequisites);  // Its own kernel may not need them.
                require(*frame.visit.node);
            }
            visits_.push_back(frame.visit);
            frames_.pop_back();
        }
        return value;
    }

    Value enterNextOperand(Frame& frame) {
        const NodePtr& reader = *frame.visit.node;
        const Expression& expression = *reader->expression;
        const Operand& operand = expression.operands[frame.nextOperand++];
        if (expression.readsElsewhere() && frame.nextOperand == expression.operands.size()) {
            gather_ = {++gathers_, frame, Space::of(operand.node->dims)};
            return enter(operand.node, gather_->source.denseMap());
        }
        if (expression.form == Form::reduce) return enterLine(frame);
        if (!operand.map) return enter(operand.node, frame.visit.map);
        const auto map = through(reader, outerSpace(), frame.visit.map, expression.space, *operand.map);
        return map ? enter(operand.node, *map) : none;
    }

    Value enterLine(const Frame& frame) {
        const NodePtr& reduction = *frame.visit.node;
        const Line line = *Line::of(*reduction->expression);
        auto map = through(reduction, axes_, frame.visit.map, Space::of(reduction->dims), line.starts);
        if (!map) return none;
        if (line.length > 1) map->strides[frame.visit.foldAxis] = line.stride;
        return enter(reduction->expression->operands[0].node, *map);
    }

    /// Gives the value if no operand has to be visited for it; else pushes a frame.
    Value enter(const NodePtr& node, const IndexMap& map) {
        Recorder::noteUse(*node);
        // A constant's neighbours may be fills.
        const bool isScalar =
            node->isPending() && node->expression->form == Form::scalar && !isBelowNeighbour();
        Visit next{&node, map, gather_ ? gather_->number : 0, openLoop()};
        int otherMaps = 0;
        for (Visit& visit : visits_) {
            if (*visit.node != node) continue;
            if (isScalar || (visit.map == map && visit.gather == next.gather)) return reuse(visit);
            otherMaps += visit.loop == next.loop ? 1 : 0;
        }
        if (!node->isPending()) return load(standIn(copies_, node), map);

        const Expression& expression = *node->expression;
        const bool isReduction = expression.form == Form::reduce;
        if (expression.isTraced)
            fail(Status::notSupported, "the arguments of an operator have no values to evaluate or read");
        if (Recorder::isGiven(*node) && (!isFreeToRepeat(expression) || isWorthKeeping(*node)))
            return require(node);  // Once, and not in each replay.
        if (gather_ && expression.readsElsewhere()) return refuse(formulaAround(node, map));
        const std::optional<Shifts> shifts = expression.form == Form::neighbour ? align(node, map) : Shifts{};
        if (!shifts) return none;
        if (!canFuse(*node, map) || (otherMaps > 0 && !canRepeat(*node, otherMaps + 1))) return refuse(node);
        const bool isRepeated = !isReduction && !isFreeToRepeat(expression) && isBroadcast(map);
        if (isRepeated && !(expression.reachesReduction && mayFoldRow())) return require(node);

        // A sink that stores ends the history of what it stores; the others leave all of it pending.
        const bool readerSurvives =
            frames_.empty() ? !request_.nestsReductions : frames_.back().visit.survives;
        next.survives = !isStoredInput(node) && (node->isHeld() || readerSurvives);
        const bool canStore =
            request_.storesInputs && !gather_ && map == dense_ && node->dims.elements() == space().points();
        if (next.survives && isWorthKeeping(*node)) {
            if (!canStore) return require(node);
            next.isExtraOutput = true;
        }
        if (isReduction) {
            if (!nest(*node, next)) return require(node);
            // Its results are few beside what it reads, and `finish` would otherwise owe them.
            next.isExtraOutput |=
                next.survives && (next.foldsRow ? isReadWhole(*node, map)
                                                : canStore && node->bytes() <= expression.inputBytes);
        }
        if (next.isExtraOutput) next.survives = false;
        frames_.push_back({.visit = next,
                           .prerequisites = out_.prerequisites.size(),
                           .rowUses = rowUses_,
                           .isRepeated = isRepeated,
                           .shifts = *shifts});
        return none;
    }

    Value reuse(Visit& visit) {
        ++visit.readers;
        if (row_ != none && (*visit.node)->isPending() && (*visit.node)->expression->reachesReduction)
            ++rowUses_;
        return visit.value;
    }

    bool mustBeStored(const Frame& frame) const {
        if (!frame.isRepeated) return frame.isRefused;
        return rowUses_ == frame.rowUses || repeatsOf(frame.visit.map) != axes_.extents[row_];
    }

    int openLoop() const {
        if (frames_.empty()) return none;
        const Visit& reader = frames_.back().visit;
        return reader.foldAxis != none && !reader.foldsRow ? reader.foldAxis : reader.loop;
    }

    bool mayFoldRow() const { return request_.nestsReductions && !gather_ && openLoop() == none; }

    /// Whether the rows' results are all of a reduction's elements, in order, and not just the first few.
    bool isReadWhole(const Node& reduction, const IndexMap& map) const {
        return map == space().denseMap(~AxisSet().set(row_)) &&
               reduction.dims.elements() * axes_.extents[row_] == space().points();
    }

    /// Finds a reduction an axis to run along: the kernel's row if it is stretched along that, else a new
    /// loop.
    bool nest(const Node& reduction, Visit& visit) {
        const std::optional<Line> line = Line::of(*reduction.expression);
        if (!line || !request_.nestsReductions || gather_) return false;
        const Index repeats = repeatsOf(visit.map);
        if (repeats == 1) return addLoop(reduction, *line, visit);
        if (repeats != line->length || !mayFoldRow() || !isWorthRows(*line, space().points())) return false;

        const int axis =
            static_cast<int>(std::ranges::find(visit.map.strides, 0) - visit.map.strides.begin());
        const bool suitsSink = request_.storesInputs || out_.combined == AxisSet().set(axis);
        if (axes_.extents[axis] != repeats || !suitsSink || (row_ != none && row_ != axis) ||
            rowFolds_ == maxRowFolds) {
            return false;
        }
        visit.foldAxis = row_ = axis;
        visit.foldsRow = true;
        ++rowFolds_;
        ++rowUses_;
        return true;
    }

    bool addLoop(const Node& reduction, const Line& line, Visit& visit) {
        Kernel& kernel = out_.kernel;
        const int axis = kernel.loops.begin - 1;
        // One axis is left for the sink, as in `canSplit`.
        if (axis <= space().rank || !isWorthALoop(reduction, line, space().points())) return false;
        kernel.space.extents[axis] = axes_.extents[axis] = line.length;
        visit.foldAxis = kernel.loops.begin = axis;
        return true;
    }

    /// A row kernel makes several passes, and would run its loops in each.
    void requireLoops() {
        for (const Visit& visit : visits_) {
            if (visit.foldAxis != none && !visit.foldsRow && visit.loop == none) require(*visit.node);
        }
    }

    bool canFuse(const Node& node, const IndexMap& map) const {
        const Expression& expression = *node.expression;
        if (isBelowNeighbour()) {
            // A stencil would compute each element for each of its taps. A fill is not to be cast.
            return expression.onlyMoves() ||
                   (expression.form == Form::cast && gather_->expression().edge != Edge::fill);
        }
        if (expression.isDraw()) {
            // The generator works in blocks, most of which a draw that is read out of order would waste.
            const bool isInOrder = map.strides == dense_.strides;
            return !gather_ && (isInOrder || space().points() * sparseDraw < node.dims.elements());
        }
        // Below a gather only loads can take a computed position.
        return expression.form != Form::position || !gather_;
    }

    /// Whether reading a node through so many maps is no more work than storing it.
    bool canRepeat(const Node& node, int maps) const {
        const Expression& expression = *node.expression;
        if (isFreeToRepeat(expression)) return true;
        if (gather_) return expression.form == Form::cast;
        return maps <= mostParts && maps * space().points() <= node.dims.elements() &&
               !expression.reachesReduction && openLoop() == none;
    }

    /// A neighbour's shifts along the kernel's axes. If it has none, asks for a split, or else for a store.
    std::optional<Shifts> align(const NodePtr& neighbour, const IndexMap& map) {
        const auto aligned = alignShifts(*neighbour->expression, map, space(), axes_);
        if (const auto* shifts = std::get_if<Shifts>(&aligned)) return *shifts;
        if (const auto* split = std::get_if<Split>(&aligned); split != nullptr && canSplit(split->axis)) {
            split_ = *split;
        } else {
            isCutBySplitter(*neighbour, map) ? require(*splitter_) : refuse(formulaAround(neighbour, map));
        }
        return std::nullopt;
    }

    /// Whether a neighbour is read in order, but over axes that were split for a node that is no larger, such
    /// as a tile. A formula around the neighbour may hold that node too, so storing it would not help.
    bool isCutBySplitter(const Node& neighbour, const IndexMap& map) const {
        return splitter_ != nullptr && map == dense_ && !isStoredInput(*splitter_) &&
               (*splitter_)->dims.elements() <= neighbour.dims.elements();
    }

    /// The largest element-wise formula that is being read as this part of it is. Storing that takes one
    /// array, where storing a stencil's taps would take one for each.
    const NodePtr& formulaAround(const NodePtr& part, const IndexMap& map) const {
        const NodePtr* formula = &part;
        for (auto frame = frames_.rbegin(); frame != frames_.rend(); ++frame) {
            const NodePtr& reader = *frame->visit.node;
            if (!reader->expression->isElementWise() || reader->dims != part->dims ||
                frame->visit.map != map || isStoredInput(reader))
                break;
            formula = &reader;
        }
        return *formula;
    }

    /// How often each element is computed. What does not move along the inner loops stays outside them.
    Index repeatsOf(const IndexMap& map) const {
        Index repeats = 1;
        const auto count = [&](int axis) {
            repeats *= map.strides[axis] == 0 ? outerSpace().extents[axis] : 1;
        };
        for (int axis = 0; axis < (gather_ ? maxDims : space().rank); ++axis) count(axis);
        const int innermost = gather_ ? none : out_.kernel.loopOf(map);
        if (innermost == none) return repeats;
        for (const Frame& frame : frames_) {
            if (frame.visit.foldAxis > innermost) count(frame.visit.foldAxis);
        }
        return repeats;
    }

    bool isBroadcast(const IndexMap& map) const {
        const int loop = out_.kernel.loopOf(map);
        const Index points = space().points() * (loop != none ? axes_.extents[loop] : 1);
        return repeatsOf(map) >= manyRepeats && points >= manyPoints;
    }

    bool isStoredInput(const NodePtr& node) const {
        return request_.storesInputs && std::ranges::count(request_.inputs, node) > 0;
    }

    Value require(const NodePtr& node) {
        if (isStoredInput(node) && request_.inputs.size() > 1) {
            out_.needsFewerInputs = true;
        } else {
            indexOrAppend(out_.prerequisites, node);
        }
        return none;
    }

    /// A node cannot be read through its map. If a fold made that map, the fold is the smaller thing to
    /// store.
    Value refuse(const NodePtr& node) {
        const auto fold = std::find_if(frames_.rbegin(), frames_.rend(),
                                       [](const Frame& frame) { return frame.visit.foldAxis != none; });
        if (fold != frames_.rend()) fold->isRefused = true;
        return require(node);
    }

    /// If the maps do not compose, asks for a split, or else for the node to be made dense.
    std::optional<IndexMap> through(const NodePtr& node, const Space& outer, const IndexMap& into,
                                    const Space& inner, const IndexMap& onward) {
        const Composition composed = compose(outer, into, inner, onward);
        if (const auto* map = std::get_if<IndexMap>(&composed)) return *map;
        const auto* split = std::get_if<Split>(&composed);
        if (split != nullptr && &outer == &axes_ && canSplit(split->axis)) {
            split_ = *split;
            splitter_ = &node;
        } else {
            refuse(node);
        }
        return std::nullopt;
    }

    bool canSplit(int axis) const {
        // A sink that combines may have to add an axis of 1, to have one of each sort.
        const int room = request_.storesInputs ? maxAxes : maxAxes - 1;
        return axis < space().rank && space().rank < room &&
               (request_.splitsCombinedAxes || !out_.combined[axis]);
    }

    Value load(const NodePtr& node, const IndexMap& map) {
        std::optional<IndexMap> inMemory = map;
        if (!node->layout.isContiguous(node->dims)) {
            inMemory = through(node, outerSpace(), map, Space::of(node->dims),
                               IndexMap::of({0, node->layout.strides}));
        }
        if (!inMemory) return none;
        indexOrAppend(out_.buffers, node->buffer);
        return gather_ ? gather(*node, *inMemory)
                       : program_.read(Action::load, node->type, node->first(), *inMemory);
    }

    /// The gathered axes of `map` become a computed offset, and the others stay affine.
    Value gather(const Node& node, IndexMap map) {
        const Frame& frame = gather_->frame;
        const Expression& expression = gather_->expression();
        const bool isSmall = node.buffer->bytes / sizeOf(node.type) <= scalar::highest<scalar::u32>() / 2;
        const Type type = isSmall ? Type::s32 : Type::s64;
        std::optional<Value> offset;
        for (int axis = 0, operand = 0; axis < maxDims; ++axis) {
            if (!expression.axes[axis]) continue;
            const Value coordinate = frame.operands[operand++];
            const Index stride = std::exchange(map.strides[axis], 0);
            if (stride == 0) continue;
            Value term = program_.cast(coordinate, type);
            if (stride != 1)
                term = program_.apply(Op::mul, type,
                                      {term, program_.scalar(Scalar(scalar::s64{stride}).as(type)), none});
            offset = offset ? program_.apply(Op::add, type, {*offset, term, none}) : term;
        }
        const auto affine = through(*frame.visit.node, axes_, frame.visit.map, expression.space, map);
        if (!affine) return none;
        if (expression.form == Form::neighbour) {
            return program_.neighbour(node.first(), *affine, frame.shifts, expression.edge,
                                      expression.scalars[0].as(node.type));
        }
        return program_.read(offset ? Action::gather : Action::load, node.type, node.first(), *affine,
                             {offset.value_or(none), none, none});
    }

    Value draw(const Node& node, IndexMap map, Operands place) {
        const Expression& expression = *node.expression;
        if (expression.operands.empty()) {
            place = {program_.scalar(expression.scalars[0]), program_.scalar(expression.scalars[1]), none};
        } else {
            map.offset += expression.scalars[0].as<scalar::s64>() * drawsInBlock(node.type);
        }
        return program_.draw(expression.form == Form::uniform ? Action::uniform : Action::normal,
                             expression.generator, node.type, map, place[0], place[1]);
    }

    Value leave(const Frame& frame) {
        const Node& node = **frame.visit.node;
        const Expression& expression = *node.expression;
        const Operands operands{frame.operands[0], frame.operands[1], frame.operands[2]};
        switch (expression.form) {
            case Form::scalar: return program_.scalar(expression.scalars[0]);
            case Form::position: return program_.read(Action::position, node.type, nullptr, frame.visit.map);
            case Form::uniform:
            case Form::normal: return draw(node, frame.visit.map, operands);
            case Form::neighbour:
            case Form::gather: gather_.reset(); [[fallthrough]];
            case Form::view:
            case Form::copy: return frame.operands[frame.nextOperand - 1];
            case Form::cast: return program_.cast(operands[0], node.type);
            case Form::select: return program_.add({Action::select, node.type, {}, none, operands});
            case Form::apply:
                return program_.apply(expression.op, expression.operands[0].node->type, operands);
            case Form::argument:
            case Form::reduce: break;
        }
        IndexMap positions;
        positions.strides[frame.visit.foldAxis] = 1;
        const Value fold =
            program_.fold(expression.combiner, expression.operands[0].node->type,
                          frame.visit.foldsRow ? none : frame.visit.foldAxis, operands[0], positions);
        return expression.yieldsPosition ? program_.positionFoundBy(fold) : fold;
    }

    bool isTooLarge() const {
        const Kernel& lowered = out_.kernel;
        const auto outputs =
            2 * request_.inputs.size() + std::ranges::count_if(visits_, &Visit::isExtraOutput);
        // A pointer and the strides, of which the sink may add one.
        std::size_t bytes =
            (lowered.accesses.size() + outputs) * sizeof(Index) * (space().rank + lowered.loops.size() + 2);
        for (const Scalar& value : lowered.scalars) bytes += std::max(sizeOf(value.type()), sizeof(Index));
        return bytes + request_.sinkBytes > maxArgumentBytes || lowered.program.size() > maxInstructions;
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
    DenseCopies copies_;
    /// The latest node, in any attempt, whose map needed a split.
    const NodePtr*& splitter_;
    Lowered& out_;
    ProgramBuilder program_;
    IndexMap dense_;
    /// The kernel's space and its loops.
    Space axes_;
    /// The axis that folds are stretched along, how many there are, and how often one has been read.
    int row_ = none;
    int rowFolds_ = 0;
    int rowUses_ = 0;
    SmallVector<Visit, 16> visits_;
    SmallVector<Frame, 8> frames_;
    std::optional<Gather> gather_;
    int gathers_ = 0;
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
    kernel.accesses.push_back(Access::of(data, type, std::get<IndexMap>(composed)));
    return static_cast<Slot>(kernel.accesses.size() - 1);
}

Slot Lowered::addDenseAccess(Type type, AxisSet axes) {
    kernel.accesses.push_back({nullptr, type, kernel.space.denseMap(axes)});
    return static_cast<Slot>(kernel.accesses.size() - 1);
}

const NodePtr& standIn(DenseCopies copies, const NodePtr& node) {
    const auto found = std::ranges::find(copies, node, &DenseCopy::original);
    return found != copies.end() && !found->copy->isPending() ? found->copy : node;
}

Lowered lower(const Request& request, DenseCopies copies) {
    Lowered lowered;
    lowered.requested = request.space;
    for (int axis = 0; axis < request.space.rank; ++axis) {
        if (request.space.extents[axis] == 1) continue;
        lowered.combined[lowered.kernel.space.rank] = request.combined[axis];
        lowered.kernel.space.append(request.space.extents[axis]);
    }
    const NodePtr* splitter = nullptr;
    while (const std::optional<Split> split = Lowering(request, copies, splitter, lowered).run())
        restart(lowered, *split);
    return lowered;
}

}  // namespace kiln::core
