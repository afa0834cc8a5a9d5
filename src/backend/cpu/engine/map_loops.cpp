// Element-wise loops over the shared scalar functions, which the compiler vectorises for each target.
#include <functional>

#include "backend/cpu/engine/loops.hpp"
#include "backend/cpu/engine/vector_math.hpp"
#include "core/op_dispatch.hpp"

#include "backend/cpu/engine/targets.hpp"

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "backend/cpu/engine/map_loops.cpp"
#include <hwy/foreach_target.h>
#include <hwy/highway.h>

HWY_BEFORE_NAMESPACE();
namespace kiln::cpu::HWY_NAMESPACE {
namespace {

template <class Function, class Out, class... In>
HWY_INLINE void mapBlock(Out* HWY_RESTRICT out, const In* HWY_RESTRICT... in) {
#pragma GCC unroll 4
    for (int i = 0; i < blockLength; ++i) out[i] = Function{}(in[i]...);
}

template <class Function, class... In, std::size_t... operand>
HWY_INLINE void mapBlocks(void* out, const Source* from, int count,
                          std::index_sequence<operand...> /*unused*/) {
    using Out = std::invoke_result_t<Function, In...>;
    const Source sources[] = {from[operand]...};
    for (int next = 0; next < count; next += blockLength) {
        const int start = std::min(next, count - blockLength);
        mapBlock<Function>(static_cast<Out*>(out) + start, static_cast<const In*>(sources[operand].data) +
                                                               (start & sources[operand].positionMask)...);
    }
}

template <class Function, class... In>
void map(void* out, const Source* sources, int count) {
    mapBlocks<Function, In...>(out, sources, count, std::index_sequence_for<In...>{});
}

template <class To>
struct Convert {
    template <class From>
    HWY_INLINE To operator()(From value) const {
        return scalar::convert<To>(value);
    }
};

struct Select {
    template <class T>
    HWY_INLINE T operator()(scalar::b8 condition, T a, T b) const {
        return condition != 0 ? a : b;
    }
};

struct MultiplyAdd {
    template <class T>
    HWY_INLINE T operator()(T a, T b, T c) const {
        return HWY_NATIVE_FMA ? std::fma(a, b, c) : a * b + c;
    }
};

template <class Inner, class Outer>
struct Paired {
    template <class T>
    HWY_INLINE T operator()(T a, T b, T c) const {
        return Outer{}(Inner{}(a, b), c);
    }
};

template <class Inner>
struct Squared {
    template <class T>
    HWY_INLINE T operator()(T a, T b) const {
        const T inner = Inner{}(a, b);
        return inner * inner;
    }
};

struct SubtractFrom {
    template <class T>
    HWY_INLINE T operator()(T a, T b) const {
        return b - a;
    }
};

template <class Visit>
MapLoop withFunctionOf(core::Op op, Visit visit) {
    return op == core::Op::add   ? visit(std::plus())
           : op == core::Op::sub ? visit(std::minus())
                                 : visit(std::multiplies());
}

template <class Visit>
MapLoop withExtremeOf(core::Op op, Visit visit) {
    return op == core::Op::quickMin   ? visit(core::FunctionOf<core::Op::quickMin>())
           : op == core::Op::quickMax ? visit(core::FunctionOf<core::Op::quickMax>())
                                      : visit(core::FunctionOf<core::Op::maxOrNan>());
}

template <class Inner, class Outer>
MapLoop pairedLoop(core::Type type) {
    using Both = Paired<Inner, Outer>;
    return type == core::Type::f32 ? map<Both, float, float, float> : map<Both, double, double, double>;
}

}  // namespace

const char* instructionSet() { return hwy::TargetName(HWY_TARGET); }

MapLoop applyLoop(core::Op op, core::Type operandType) {
    return core::dispatch<MapLoop>(op, operandType, []<class Function, class T>(Function, T) -> MapLoop {
        if constexpr (Function::arity == 1) {
            return map<Function, T>;
        } else {
            return map<Function, T, T>;
        }
    });
}

MapLoop castLoop(core::Type from, core::Type to) {
    return core::dispatch(from, [to]<class From>(From) {
        return core::dispatch(to, []<class To>(To) -> MapLoop { return map<Convert<To>, From>; });
    });
}

MapLoop selectLoop(core::Type type) {
    return core::dispatch(type,
                          []<class T>(T) -> MapLoop { return map<Select, scalar::b8, Bits<T>, Bits<T>>; });
}

MapLoop multiplyAddLoop(core::Type type) {
    return type == core::Type::f32 ? map<MultiplyAdd, float, float, float>
                                   : map<MultiplyAdd, double, double, double>;
}

MapLoop pairLoop(OpPair pair, core::Type type) {
    if (OpPair::isExtreme(pair.inner)) {
        return withExtremeOf(pair.inner, [&]<class Inner>(Inner) {
            return withExtremeOf(pair.outer,
                                 [&]<class Outer>(Outer) { return pairedLoop<Inner, Outer>(type); });
        });
    }
    return withFunctionOf(pair.inner, [&]<class Inner>(Inner) -> MapLoop {
        if (pair.place == OpPair::both)
            return type == core::Type::f32 ? map<Squared<Inner>, float, float>
                                           : map<Squared<Inner>, double, double>;
        const auto loop = [&]<class Outer>(Outer) { return pairedLoop<Inner, Outer>(type); };
        return pair.outer == core::Op::sub && pair.place == OpPair::second ? loop(SubtractFrom{})
                                                                           : withFunctionOf(pair.outer, loop);
    });
}

}  // namespace kiln::cpu::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace kiln::cpu {

HWY_EXPORT(instructionSet);
HWY_EXPORT(applyLoop);
HWY_EXPORT(castLoop);
HWY_EXPORT(selectLoop);
HWY_EXPORT(multiplyAddLoop);
HWY_EXPORT(pairLoop);

const char* instructionSet() { return HWY_DYNAMIC_DISPATCH(instructionSet)(); }
MapLoop applyLoop(core::Op op, core::Type operandType) {
    return HWY_DYNAMIC_DISPATCH(applyLoop)(op, operandType);
}
MapLoop castLoop(core::Type from, core::Type to) { return HWY_DYNAMIC_DISPATCH(castLoop)(from, to); }
MapLoop selectLoop(core::Type type) { return HWY_DYNAMIC_DISPATCH(selectLoop)(type); }
MapLoop multiplyAddLoop(core::Type type) { return HWY_DYNAMIC_DISPATCH(multiplyAddLoop)(type); }
MapLoop pairLoop(OpPair pair, core::Type type) { return HWY_DYNAMIC_DISPATCH(pairLoop)(pair, type); }

}  // namespace kiln::cpu
#endif
