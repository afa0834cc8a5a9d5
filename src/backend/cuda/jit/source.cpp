#include "backend/cuda/jit/source.hpp"

#include <vector>

#include "backend/cuda/jit/fields.hpp"
#include "core/error.hpp"

namespace kiln::cuda {
namespace {

using core::Action;
using core::concat;
using core::Instruction;
using core::none;
using core::Slot;

struct Template {
    const char* header;
    const char* function;
};

Template templateOf(Pattern pattern) {
    switch (pattern) {
        case Pattern::store: return {"store", "store"};
        case Pattern::storeTransposed: return {"store", "storeTransposed"};
        case Pattern::reduce: return {"reduce", "reduce"};
        case Pattern::scanLines: return {"scan", "scanLines"};
        case Pattern::scanTiles: return {"scan", "scanTiles"};
        case Pattern::reduceByKey: return {"reduce_by_key", "reduceByKey"};
    }
    core::fail(core::Status::internal, "unknown kernel pattern");
}

/// One member of the program's Values, and how the program computes it.
struct Member {
    std::string type;
    std::string name;
    std::string value;
};

/// What `store` writes to one target, in terms of `values[i]`.
struct Write {
    Slot target;
    std::string value;
};

class Generator {
public:
    Generator(const core::Kernel& kernel, const Variant& variant) : kernel_(kernel), variant_(variant) {}

    std::string run() {
        const Template used = templateOf(variant_.pattern);
        line("#include \"backend/cuda/kernels/", used.header, ".cuh\"\n");
        line("namespace kiln::cuda {\n");
        line("using namespace scalar;\n");
        line("struct Program {");
        constants();
        forEachField(kernel_, variant_, [&](const Field& field) { declare(field); });
        std::visit([&](const auto& sink) { describe(sink); }, kernel_.sink);
        evaluate();
        if (!writes_.empty()) store();
        line("};\n");
        entry(used.function);
        if (variant_.pattern == Pattern::reduce) entry("finishReduction");
        line("}");
        return source_;
    }

private:
    void line(const auto&... parts) { source_ += concat(parts..., '\n'); }

    void constants() {
        line("    using Index = ", variant_.needs64Bits ? "s64" : "s32", ";");
        line("    using Count = ", variant_.needs64Bits ? "u64" : "u32", ";");
        line("    static constexpr int rank = ", kernel_.space.rank, ", width = ", variant_.width,
             ", unroll = ", variant_.unroll, ";");
        line("    static constexpr int keptBegin = ", kernel_.kept().begin,
             ", keptEnd = ", kernel_.kept().end, ";");
        line("    static constexpr int combinedBegin = ", kernel_.combined.begin,
             ", combinedEnd = ", kernel_.combined.end, ";\n");
    }

    void declare(const Field& field) {
        switch (field.kind) {
            case Field::Kind::pointer:
                return line("    ", kernel_.accesses[field.slot].type, "* base", field.slot, ";");
            case Field::Kind::offset: return line("    u64 base", field.slot, ";");
            case Field::Kind::stride: return line("    Index stride", field.slot, "_", field.axis, ";");
            case Field::Kind::scalar:
                return line("    ", kernel_.scalars[field.slot].type(), " scalar", field.slot, ";");
        }
    }

    void entry(const char* function) {
        // A longer program, or a scan, would spill registers under that bound.
        const bool isLean =
            variant_.pattern == Pattern::reduceByKey && kernel_.program.size() <= 4 && !variant_.needs64Bits;
        line("extern \"C\" __global__ void __launch_bounds__(blockThreads",
             isLean ? ", tilesInFlight)" : ")");
        line("kiln_", function, "(const Program program, const GeometryOf<Program> geometry) {");
        line("    ", function, "(program, geometry);");
        line("}\n");
    }

    std::string combinerOf(const core::Accumulator& accumulator) const {
        return concat(nameOf(accumulator.combiner), "<", kernel_.typeOf(accumulator.value), ">");
    }

    void declareValues() {
        line("\n    struct Values {");
        for (const Member& member : members_) line("        ", member.type, " ", member.name, ";");
        line("    };");
    }

    void describe(const core::Store& sink) {
        for (const core::Store::Output& output : sink.outputs) {
            const std::string name = concat("out", members_.size());
            members_.push_back({concat(kernel_.typeOf(output.value)), name, concat("v", output.value)});
            writes_.push_back({output.target, "values[i]." + name});
        }
        declareValues();
    }

    void describe(const core::Reduce& sink) {
        std::string identities;
        std::string combinations;
        for (const core::Accumulator& accumulator : sink.accumulators) {
            const std::string name = concat("state", members_.size());
            const std::string combiner = combinerOf(accumulator);
            const std::string state = "values[i]." + name;
            const bool isLocated = accumulator.position != none;
            members_.push_back({combiner + "::State", name,
                                isLocated ? concat("{v", accumulator.value, ", v", accumulator.position, "}")
                                          : concat("v", accumulator.value)});
            if (accumulator.target != none)
                writes_.push_back({accumulator.target, isLocated ? state + ".value" : state});
            if (accumulator.positionTarget != none) {
                writes_.push_back(
                    {accumulator.positionTarget, concat(combiner, "::positionOf(", state, ")")});
            }
            identities += combiner + "::identity(), ";
            combinations += concat(combiner, "::combine(a.", name, ", b.", name, "), ");
        }
        declareValues();
        line("    using State = Values;");
        line("    static __device__ __forceinline__ State identity() { return {", identities, "}; }");
        line("    static __device__ __forceinline__ State combine(State a, State b) { return {", combinations,
             "}; }");
    }

    void describe(const core::Scan& sink) { describe(core::Reduce{{sink.accumulator}}); }

    void describe(const core::ReduceByKey& sink) {
        members_ = {
            {concat(kernel_.typeOf(sink.key)), "key", concat("v", sink.key)},
            {concat(kernel_.typeOf(sink.accumulator.value)), "value", concat("v", sink.accumulator.value)}};
        declareValues();
        line("    using Combiner = ", combinerOf(sink.accumulator), ";");
        line("    __device__ auto keys() const { return base", sink.keyTarget, "; }");
        line("    __device__ auto results() const { return base", sink.accumulator.target, "; }");
        line("    __device__ auto count() const { return base", sink.countTarget, "; }");
    }

    std::string innerStride(Slot slot) const {
        const Walk::Step step = variant_.walks[slot].step;
        return step == Walk::Step::any ? concat("stride", slot, "_0") : step == Walk::Step::one ? "1" : "0";
    }

    /// The address, or the position, of the unit's first point.
    std::string first(Slot slot) const {
        std::string sum = concat("base", slot, " + (at.along[0] * ", innerStride(slot));
        for (int axis = 1; axis < kernel_.space.rank; ++axis)
            sum += concat(" + at.along[", axis, "] * stride", slot, "_", axis);
        return sum + ")";
    }

    std::string scalarOperand(const Instruction& instruction, int operand) const {
        return concat("scalar", kernel_.program[instruction.operands[operand]].slot);
    }

    /// What an instruction reads for the whole unit at once, if anything.
    std::string packOf(const Instruction& instruction) const {
        const Slot slot = instruction.slot;
        if (instruction.action == Action::load) {
            const Walk walk = variant_.walks[slot];
            return walk.step == Walk::Step::one
                       ? concat("loadContiguous<n, ", +walk.alignment, ">(", first(slot), ")")
                       : concat("loadStrided<n>(", first(slot), ", ", innerStride(slot), ")");
        }
        if (instruction.action != Action::uniform && instruction.action != Action::normal) return {};
        const bool startsBlock = variant_.walks[slot].alignment == 16;
        return concat("draw<", instruction.generator == core::Generator::philox ? "philox, " : "threefry, ",
                      instruction.type, ", n, ", std::boolalpha, instruction.action == Action::normal, ", ",
                      startsBlock, ">(", scalarOperand(instruction, 0), ", ", scalarOperand(instruction, 1),
                      ", ", first(slot), ", ", innerStride(slot), ")");
    }

    std::string valueOf(const Instruction& instruction, std::size_t index) const {
        const auto [a, b, c] = instruction.operands;
        const auto point = [&] {
            return concat(first(instruction.slot), " + i * ", innerStride(instruction.slot));
        };
        switch (instruction.action) {
            case Action::scalar: return concat("scalar", instruction.slot);
            case Action::position: return point();
            case Action::gather: return concat("(", point(), ")[v", a, "]");
            case Action::cast: return concat("convert<", instruction.type, ">(v", a, ")");
            case Action::select: return concat("v", a, " ? v", b, " : v", c);
            case Action::apply:
                return concat("scalar::", info(instruction.op).name, "(v", a,
                              b != none ? concat(", v", b) : "", ")");
            default: return concat("pack", index, ".lane[i]");
        }
    }

    void beginMethod(const char* name, const char* constness) {
        line("\n    template <int n>");
        line("    __device__ __forceinline__ void ", name, "(const Coordinates<Index, rank>& at, ", constness,
             "Values (&values)[n]) const {");
    }

    void evaluate() {
        beginMethod("evaluate", "");
        for (std::size_t i = 0; i < kernel_.program.size(); ++i) {
            if (const std::string pack = packOf(kernel_.program[i]); !pack.empty())
                line("        const auto pack", i, " = ", pack, ";");
        }
        line("#pragma unroll\n        for (int i = 0; i < n; ++i) {");
        for (std::size_t i = 0; i < kernel_.program.size(); ++i) {
            line("            const ", kernel_.program[i].type, " v", i, " = ",
                 valueOf(kernel_.program[i], i), ";");
        }
        for (const Member& member : members_)
            line("            values[i].", member.name, " = ", member.value, ";");
        line("        }\n    }");
    }

    void store() {
        beginMethod("store", "const ");
        for (const auto& [target, value] : writes_) {
            const Walk walk = variant_.walks[target];
            line("        Pack<", kernel_.accesses[target].type, ", n> pack", target, ";");
            line("#pragma unroll\n        for (int i = 0; i < n; ++i) pack", target, ".lane[i] = ", value,
                 ";");
            if (walk.step == Walk::Step::one) {
                line("        storeContiguous<", +walk.alignment, ">(", first(target), ", pack", target,
                     ");");
            } else {
                line("        storeStrided(", first(target), ", ", innerStride(target), ", pack", target,
                     ");");
            }
        }
        line("    }");
    }

    const core::Kernel& kernel_;
    const Variant& variant_;
    std::string source_;
    std::vector<Member> members_;
    std::vector<Write> writes_;
};

}  // namespace

std::string entryOf(Pattern pattern) { return concat("kiln_", templateOf(pattern).function); }

std::string generateSource(const core::Kernel& kernel, const Variant& variant) {
    return Generator(kernel, variant).run();
}

}  // namespace kiln::cuda
