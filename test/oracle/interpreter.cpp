#include "interpreter.hpp"

#include <optional>
#include <vector>

#include "core/op_dispatch.hpp"
#include "core/scalar/random.hpp"

namespace kiln::oracle {
namespace {

using namespace core;  // NOLINT(google-build-using-namespace)
using scalar::u64;

/// Unlike Scalar::as, this keeps a b8 that is neither 0 nor 1.
template <class T>
T bitsOf(const Scalar& value) {
    T result;
    std::memcpy(&result, value.data(), sizeof result);
    return result;
}

/// Floating-point sums and products are kept in f64, so that the oracle's own order hardly matters.
class Total {
public:
    Total(Combiner combiner, Type type)
        : combiner_(combiner),
          type_(type),
          wide_(isFloating(type) && combiner <= Combiner::Product ? promote(type, Type::f64) : type) {
        dispatch<void>(combiner_, wide_, [&]<class C>(C, auto) { put(C::identity()); });
    }

    void add(const Scalar& value, const Scalar& position) {
        const Scalar wide =
            wide_ == type_ ? value : dispatch(wide_, [&]<class T>(T) { return Scalar(value.as<T>()); });
        dispatch<void>(combiner_, wide_, [&]<class C, class T>(C, T) {
            if constexpr (std::is_same_v<typename C::State, T>) {
                put(C::combine(get<T>(), bitsOf<T>(wide)));
            } else {
                put(C::combine(get<typename C::State>(), {bitsOf<T>(wide), position.as<scalar::u32>()}));
            }
        });
    }

    Scalar value() const {
        const Scalar wide(wide_, state_.data());
        return wide_ == type_ ? wide : dispatch(type_, [&]<class T>(T) { return Scalar(wide.as<T>()); });
    }

    Scalar position() const {
        return Scalar(dispatch<scalar::u32>(combiner_, wide_, [&]<class C, class T>(C, T) {
            if constexpr (std::is_same_v<typename C::State, T>) {
                return 0U;
            } else {
                return C::positionOf(get<typename C::State>());
            }
        }));
    }

private:
    template <class State>
    void put(const State& state) {
        std::memcpy(state_.data(), &state, sizeof state);
    }

    template <class State>
    State get() const {
        State state;
        std::memcpy(&state, state_.data(), sizeof state);
        return state;
    }

    Combiner combiner_;
    Type type_;
    Type wide_;
    std::array<std::byte, sizeof(scalar::Located<scalar::c64>)> state_{};
};

class Interpreter {
public:
    explicit Interpreter(const Kernel& kernel)
        : kernel_(kernel),
          loops_(kernel.loopsOfValues()),
          values_(kernel.program.size(), Scalar(0)),
          positions_(values_) {}

    void operator()(const Store& sink) {
        for (Index point = 0; point < kernel_.space.points(); ++point) {
            visit(kernel_.space.coordinates(point));
            write(sink.outputs);
        }
    }

    void operator()(const StoreRows& sink) {
        for (Index line = 0; line < kernel_.space.points(kernel_.kept()); ++line) {
            for (std::size_t i = 0; i < values_.size(); ++i) {
                const Instruction& instruction = kernel_.program[i];
                if (instruction.action != Action::foldRow) continue;
                const Accumulator accumulator = accumulatorOf(instruction);
                Total total = start(accumulator);
                visitLine(
                    line, [&] { add(total, accumulator); }, i);
                keep(i, total);
            }
            visitLine(line, [&] { write(sink.atPoints); });
            write(sink.atRows);
        }
    }

    void operator()(const Reduce& sink) {
        for (Index line = 0; line < kernel_.space.points(kernel_.kept()); ++line) {
            std::vector<Total> totals;
            for (const Accumulator& accumulator : sink.accumulators) totals.push_back(start(accumulator));
            visitLine(line, [&] {
                for (std::size_t i = 0; i < totals.size(); ++i) add(totals[i], sink.accumulators[i]);
            });
            for (std::size_t i = 0; i < totals.size(); ++i) {
                write(sink.accumulators[i].target, totals[i].value());
                write(sink.accumulators[i].positionTarget, totals[i].position());
            }
        }
    }

    void operator()(const Scan& sink) {
        for (Index line = 0; line < kernel_.space.points(kernel_.kept()); ++line) {
            Total total = start(sink.accumulator);
            visitLine(line, [&] {
                if (sink.startsRun != none && isTrue(sink.startsRun)) total = start(sink.accumulator);
                add(total, sink.accumulator);
                write(sink.accumulator.target, total.value());
            });
        }
    }

    void operator()(const ScanWith& sink) {
        for (Index line = 0; line < kernel_.space.points(kernel_.kept()); ++line) {
            std::vector<Scalar> state;
            visitLine(line, [&] {
                const bool isFirst = state.empty();
                for (const Store::Output& member : sink.members) state.push_back(values_[member.value]);
                if (!isFirst) state = apply(sink.combine, state);
                if (sink.writes == ScanWith::Writes::tagged) {
                    if (state[0].as<u64>() % 2 == 0) return;
                    at_[kernel_.combined.begin] = state[0].as<scalar::s64>() / 2 - 1;
                }
                for (std::size_t i = 0; i < state.size(); ++i) write(sink.members[i].target, state[i]);
            });
        }
    }

    void operator()(const ReduceByKey& sink) {
        Index runs = 0;
        u64 key = 0;
        Total total = start(sink.accumulator);
        visitLine(0, [&] {
            if (runs == 0 || values_[sink.key].as<u64>() != key) {
                key = values_[sink.key].as<u64>();
                total = start(sink.accumulator);
                write(sink.keyTarget, values_[sink.key], runs++);
            }
            add(total, sink.accumulator);
            write(sink.accumulator.target, total.value(), runs - 1);
        });
        write(sink.countTarget, Scalar(static_cast<u64>(runs)));
    }

    void operator()(const Compact& sink) {
        Index kept = 0;
        visitLine(0, [&] {
            if (isTrue(sink.keep)) write(sink.target, values_[sink.value], kept++);
        });
        write(sink.countTarget, Scalar(static_cast<u64>(kept)));
    }

    void operator()(const Scatter& sink) {
        for (Index point = 0; point < kernel_.space.points(); ++point) {
            visit(kernel_.space.coordinates(point));
            const Index offset = values_[sink.offset].as<scalar::s64>();
            Scalar value = values_[sink.value];
            if (sink.combiner) {
                dispatch<void>(*sink.combiner, value.type(), [&]<class C, class T>(C, T) {
                    const Scalar old(value.type(), address(sink.target, offset));
                    if constexpr (std::is_same_v<typename C::State, T>)
                        value = Scalar(C::combine(bitsOf<T>(old), bitsOf<T>(value)));
                });
            }
            write(sink.target, value, offset);
        }
    }

private:
    static constexpr std::size_t wholeProgram = ~std::size_t{0};

    static Accumulator accumulatorOf(const Instruction& fold) {
        return {.combiner = fold.combiner, .value = fold.operands[0], .position = fold.operands[1]};
    }

    bool isTrue(Value value) const { return values_[value].as<scalar::b8>() != 0; }

    void keep(std::size_t fold, const Total& total) {
        values_[fold] = total.value();
        positions_[fold] = total.position();
    }

    Total start(const Accumulator& accumulator) const {
        return {accumulator.combiner, kernel_.typeOf(accumulator.value)};
    }

    void add(Total& total, const Accumulator& accumulator) const {
        total.add(values_[accumulator.value],
                  accumulator.position == none ? Scalar(0) : values_[accumulator.position]);
    }

    template <class Then>
    void visitLine(Index line, Then then, std::size_t end = wholeProgram) {
        const PerAxis kept = kernel_.space.coordinates(line, kernel_.kept());
        for (Index point = 0; point < kernel_.space.points(kernel_.combined); ++point) {
            PerAxis at = kernel_.space.coordinates(point, kernel_.combined);
            for (int axis = 0; axis < maxAxes; ++axis) at[axis] += kept[axis];
            visit(at, end);
            then();
        }
    }

    void visit(const PerAxis& at, std::size_t end = wholeProgram) {
        at_ = at;
        runBody(none, std::min(end, values_.size()));
    }

    /// Runs the instructions before `end` that belong to one loop, or to none.
    void runBody(int loop, std::size_t end) {
        for (std::size_t i = 0; i < end; ++i) {
            const Instruction& instruction = kernel_.program[i];
            if (loops_[i] != loop || instruction.action == Action::foldRow) continue;
            if (instruction.action != Action::fold) {
                values_[i] = compute(instruction, values_);
                continue;
            }
            const Accumulator accumulator = accumulatorOf(instruction);
            Total total = start(accumulator);
            Index& step = at_[instruction.axis];
            for (step = 0; step < kernel_.space.extents[instruction.axis]; ++step) {
                runBody(instruction.axis, i);
                add(total, accumulator);
            }
            step = 0;
            keep(i, total);
        }
    }

    std::byte* address(Slot slot, Index further) const {
        const Access& access = kernel_.accesses[slot];
        return static_cast<std::byte*>(access.data) +
               (access.map(at_) + further) * static_cast<Index>(sizeOf(access.type));
    }

    void write(Slot slot, const Scalar& value, Index further = 0) const {
        if (slot != none) std::memcpy(address(slot, further), value.data(), sizeOf(value.type()));
    }

    void write(const Store::Outputs& outputs) const {
        for (const Store::Output& output : outputs) write(output.target, values_[output.value]);
    }

    template <class T>
    Scalar draw(const Instruction& instruction) const {
        const Index position = kernel_.accesses[instruction.slot].map(at_);
        const auto seed = values_[instruction.operands[0]].as<u64>();
        const u64 block = values_[instruction.operands[1]].as<u64>() + position / scalar::Draws<T>::count;
        const Index lane = position % scalar::Draws<T>::count;
        const auto generate = instruction.generator == Generator::philox ? scalar::philox : scalar::threefry;
        if constexpr (scalar::isFloat<T> || scalar::isComplex<T>) {
            if (instruction.action == Action::normal)
                return Scalar(scalar::normal<T>(generate(seed, block)).values[lane]);
        }
        return Scalar(scalar::uniform<T>(generate(seed, block)).values[lane]);
    }

    std::vector<Scalar> apply(const Operator& combine, const std::vector<Scalar>& arguments) const {
        std::vector<Scalar> values;
        for (const Instruction& instruction : combine.program) {
            const bool isArgument = instruction.action == Action::argument;
            values.push_back(isArgument ? arguments[instruction.slot] : compute(instruction, values));
        }
        std::vector<Scalar> results;
        results.reserve(combine.results.size());
        for (const Value result : combine.results) results.push_back(values[result]);
        return results;
    }

    Scalar load(const Instruction& instruction, const std::vector<Scalar>& values) const {
        Index further = 0;
        for (int axis = 0; axis < kernel_.space.rank; ++axis) {
            if (instruction.shifts[axis] == 0) continue;
            const Index last = kernel_.space.extents[axis] - 1;
            const Index wanted = at_[axis] + instruction.shifts[axis];
            Index read = std::clamp<Index>(wanted, 0, last);
            if (read != wanted && instruction.edge == Edge::fill) return values[instruction.operands[0]];
            if (instruction.edge == Edge::mirror) read += read - wanted;
            further += (read - at_[axis]) * kernel_.accesses[instruction.slot].map.strides[axis];
        }
        return {instruction.type, address(instruction.slot, further)};
    }

    Scalar compute(const Instruction& instruction, const std::vector<Scalar>& values) const {
        const auto operand = [&](int i) -> const Scalar& { return values[instruction.operands[i]]; };
        const auto convert = [&](const Scalar& value) {
            return dispatch(instruction.type, [&]<class T>(T) { return Scalar(value.as<T>()); });
        };
        switch (instruction.action) {
            case Action::scalar: return kernel_.scalars[instruction.slot];
            case Action::position:
                return convert(Scalar(scalar::s64{kernel_.accesses[instruction.slot].map(at_)}));
            case Action::load: return load(instruction, values);
            case Action::gather:
                return {instruction.type, address(instruction.slot, operand(0).as<scalar::s64>())};
            case Action::uniform:
            case Action::normal:
                return dispatch(instruction.type, [&]<class T>(T) { return draw<T>(instruction); });
            case Action::cast: return convert(operand(0));
            case Action::select: return operand(0).as<scalar::b8>() != 0 ? operand(1) : operand(2);
            case Action::foldPosition: return positions_[instruction.operands[0]];
            case Action::argument:
            case Action::fold:
            case Action::foldRow: fail(Status::internal, "this instruction has no value at one point");
            case Action::apply: break;
        }
        return dispatch<Scalar>(instruction.op, operand(0).type(), [&]<class F, class T>(F function, T) {
            if constexpr (F::arity == 1) {
                return Scalar(function(bitsOf<T>(operand(0))));
            } else {
                return Scalar(function(bitsOf<T>(operand(0)), bitsOf<T>(operand(1))));
            }
        });
    }

    const Kernel& kernel_;
    SmallVector<int, 32> loops_;
    std::vector<Scalar> values_;
    std::vector<Scalar> positions_;
    PerAxis at_{};
};

}  // namespace

void interpret(const Kernel& kernel) { std::visit(Interpreter(kernel), kernel.sink); }

}  // namespace kiln::oracle
