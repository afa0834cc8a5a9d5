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
    explicit Interpreter(const Kernel& kernel) : kernel_(kernel), values_(kernel.program.size(), Scalar(0)) {}

    void operator()(const Store& sink) {
        for (Index point = 0; point < kernel_.space.points(); ++point) {
            visit(kernel_.space.coordinates(point));
            for (const Store::Output& output : sink.outputs) write(output.target, values_[output.value]);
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
                add(total, sink.accumulator);
                write(sink.accumulator.target, total.value());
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

private:
    Total start(const Accumulator& accumulator) const {
        return {accumulator.combiner, kernel_.typeOf(accumulator.value)};
    }

    void add(Total& total, const Accumulator& accumulator) const {
        total.add(values_[accumulator.value],
                  accumulator.position == none ? Scalar(0) : values_[accumulator.position]);
    }

    template <class Then>
    void visitLine(Index line, Then then) {
        const PerAxis kept = kernel_.space.coordinates(line, kernel_.kept());
        for (Index point = 0; point < kernel_.space.points(kernel_.combined); ++point) {
            PerAxis at = kernel_.space.coordinates(point, kernel_.combined);
            for (int axis = 0; axis < maxAxes; ++axis) at[axis] += kept[axis];
            visit(at);
            then();
        }
    }

    void visit(const PerAxis& at) {
        at_ = at;
        for (std::size_t i = 0; i < values_.size(); ++i) values_[i] = compute(kernel_.program[i]);
    }

    std::byte* address(Slot slot, Index further) const {
        const Access& access = kernel_.accesses[slot];
        return static_cast<std::byte*>(access.data) +
               (access.map(at_) + further) * static_cast<Index>(sizeOf(access.type));
    }

    void write(Slot slot, const Scalar& value, Index further = 0) const {
        if (slot != none) std::memcpy(address(slot, further), value.data(), sizeOf(value.type()));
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

    Scalar compute(const Instruction& instruction) const {
        const auto operand = [&](int i) -> const Scalar& { return values_[instruction.operands[i]]; };
        const auto convert = [&](const Scalar& value) {
            return dispatch(instruction.type, [&]<class T>(T) { return Scalar(value.as<T>()); });
        };
        switch (instruction.action) {
            case Action::scalar: return kernel_.scalars[instruction.slot];
            case Action::position:
                return convert(Scalar(scalar::s64{kernel_.accesses[instruction.slot].map(at_)}));
            case Action::load: return {instruction.type, address(instruction.slot, 0)};
            case Action::gather:
                return {instruction.type, address(instruction.slot, operand(0).as<scalar::s64>())};
            case Action::uniform:
            case Action::normal:
                return dispatch(instruction.type, [&]<class T>(T) { return draw<T>(instruction); });
            case Action::cast: return convert(operand(0));
            case Action::select: return operand(0).as<scalar::b8>() != 0 ? operand(1) : operand(2);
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
    std::vector<Scalar> values_;
    PerAxis at_{};
};

}  // namespace

void interpret(const Kernel& kernel) { std::visit(Interpreter(kernel), kernel.sink); }

}  // namespace kiln::oracle
