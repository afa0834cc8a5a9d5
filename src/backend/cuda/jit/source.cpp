#include "backend/cuda/jit/source.hpp"

#include <vector>

#include "backend/cuda/jit/fields.hpp"
#include "backend/cuda/jit/operator_source.hpp"
#include "backend/cuda/jit/statements.hpp"
#include "core/error.hpp"

namespace kiln::cuda {
namespace {

using core::Action;
using core::concat;
using core::Instruction;
using core::none;
using core::Slot;
using core::Value;

struct Template {
    const char* header;
    const char* function;
    const char* finish = nullptr;
};

Template templateOf(Pattern pattern) {
    switch (pattern) {
        case Pattern::store: return {"store", "store"};
        case Pattern::storeTransposed: return {"store", "storeTransposed"};
        case Pattern::storeRows: return {"rows", "storeRows"};
        case Pattern::scatter: return {"scatter", "scatter"};
        case Pattern::scatterIntoCopies: return {"scatter", "scatterIntoCopies"};
        case Pattern::compact: return {"compact", "compact"};
        case Pattern::reduce: return {"reduce", "reduce", "finishReduction"};
        case Pattern::scanLines: return {"scan", "scanLines"};
        case Pattern::scanTiles: return {"scan", "scanTiles"};
        case Pattern::reduceByKey: return {"reduce_by_key", "reduceByKey", "placeParkedRuns"};
    }
    core::fail(core::Status::internal, "unknown kernel pattern");
}

/// One member of the program's Values, and how the program computes it.
struct Member {
    std::string type;
    std::string name;
    std::string value;
    /// Those that `value` names.
    std::array<Value, 2> reads;
};

/// What `store` writes to one target, in terms of `values[i]`.
struct Write {
    Slot target;
    std::string value;
};

class Generator {
public:
    Generator(const core::Kernel& kernel, const Variant& variant)
        : kernel_(kernel), variant_(variant), statements_(kernel, variant) {}

    std::string run() {
        const Template used = templateOf(variant_.pattern);
        line("#include \"backend/cuda/kernels/", used.header, ".cuh\"\n");
        line("namespace kiln::cuda {\n");
        line("using namespace scalar;\n");
        line("struct Program {");
        constants();
        forEachField(kernel_, variant_, [&](const Field& field) { declare(field); });
        std::visit([&](const auto& sink) { describe(sink); }, kernel_.sink);
        if (variant_.pattern != Pattern::storeRows) evaluate();
        if (!writes_.empty()) store();
        if (variant_.pattern == Pattern::scanTiles || variant_.pattern == Pattern::reduceByKey) prefetch();
        line("};\n");
        entry(used.function);
        if (used.finish != nullptr) entry(used.finish);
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
            case Field::Kind::extent: return line("    Index extent", field.axis, ";");
            case Field::Kind::scalar:
                return line("    ", kernel_.scalars[field.slot].type(), " scalar", field.slot, ";");
        }
    }

    /// How many blocks are to share a multiprocessor, if the compiler is told. A longer program, or a larger
    /// state, would spill registers under that bound.
    const char* blocksInFlight() const {
        if (kernel_.program.size() > 4 || variant_.needs64Bits) return "";
        if (const auto* byKey = std::get_if<core::ReduceByKey>(&kernel_.sink))
            return sizeOf(kernel_.typeOf(byKey->accumulator.value)) <= 8 ? ", tilesInFlight" : "";
        const auto* scan = std::get_if<core::ScanWith>(&kernel_.sink);
        const bool isLean =
            scan != nullptr && scan->combine.program.size() <= 12 && stateBytesOf(kernel_) <= 16;
        return isLean && variant_.pattern == Pattern::scanTiles ? ", 4" : "";
    }

    void entry(const char* function) {
        line("extern \"C\" __global__ void __launch_bounds__(blockThreads", blocksInFlight(), ")");
        line("kiln_", function, "(const Program program, const GeometryOf<Program> geometry) {");
        line("    ", function, "(program, geometry);");
        line("}\n");
    }

    void addMember(const std::string& name, Value value) {
        members_.push_back(
            {concat(kernel_.typeOf(value)), name, Statements::stateOf(value, none), {value, none}});
    }

    void declareValues() {
        line("\n    struct Values {");
        for (const Member& member : members_) line("        ", member.type, " ", member.name, ";");
        line("    };");
    }

    void describe(const core::Store& sink) {
        describe(sink.outputs);
        line("    static constexpr bool stagesStores = ", std::boolalpha, variant_.stagesStores, ";");
    }

    void describe(const core::Store::Outputs& outputs) {
        for (const core::Store::Output& output : outputs) {
            addMember(concat("out", members_.size()), output.value);
            writes_.push_back({output.target, "values[i]." + members_.back().name});
        }
        declareValues();
    }

    void describe(const core::StoreRows& sink) {
        describe(sink.atPoints);
        line("    static constexpr bool holdsRow = ", std::boolalpha, variant_.holdsRow, ";");
        describeLoads();
        line(
            "\n    template <class Rows>\n    __device__ __forceinline__ void makePasses(Rows& rows) const "
            "{");
        line("constexpr int n = width;");
        const char* const pass =
            "([&](const Coordinates<Index, rank>& at, const Loads& loads, auto& values) {\n";
        for (std::size_t i = 0; i < kernel_.program.size(); ++i) {
            const Instruction& fold = kernel_.program[i];
            if (fold.action != Action::foldRow) continue;
            const auto [value, position, unused] = fold.operands;
            line("const auto row", i, " = rows.template fold<", statements_.combinerOf(fold.combiner, value),
                 ">", pass, statements_.compute(fold.operands, "loads."),
                 forEachPoint(concat("    values[i] = ", Statements::stateOf(value, position), ";\n")),
                 "});");
        }
        if (!sink.atPoints.empty()) line("rows.store", pass, computeMembers("loads."), "});");
        line("if (!rows.isLeader()) return;\nconst auto& at = rows.start();");
        for (const auto& [value, target] : sink.atRows)
            line("*(", statements_.first(target), ") = ", statements_.resultOf(value), ";");
        line("    }");
    }

    void describeLoads() {
        std::string packs;
        line("\n    struct Loads {");
        for (int i = 0; i < std::ssize(kernel_.program); ++i) {
            const std::string pack = statements_.packOf(static_cast<Value>(i));
            if (pack.empty()) continue;
            line("        Pack<", kernel_.program[i].type, ", width> pack", i, ";");
            packs += pack + ",\n";
        }
        line("    };\n    __device__ __forceinline__ Loads load(const Coordinates<Index, rank>& at) const {");
        line("constexpr int n = width;\nreturn {", packs, "};\n    }");
    }

    /// Adds the member for an accumulator's state.
    void addState(const std::string& combiner, const std::string& value, std::array<Value, 2> reads) {
        const std::string name = concat("state", members_.size());
        members_.push_back({combiner + "::State", name, value, reads});
        identities_ += combiner + "::identity(), ";
        combinations_ += concat(combiner, "::combine(a.", name, ", b.", name, "), ");
    }

    void declareStates() {
        declareValues();
        line("    using State = Values;");
        line("    static __device__ __forceinline__ State identity() { return {", identities_, "}; }");
        line("    static __device__ __forceinline__ State combine(State a, State b) { return {",
             combinations_, "}; }");
    }

    void describe(const core::Reduce& sink) {
        for (const auto& [kind, value, target, position, positionTarget] : sink.accumulators) {
            const std::string combiner = statements_.combinerOf(kind, value);
            addState(combiner, Statements::stateOf(value, position), {value, position});
            const std::string state = "values[i]." + members_.back().name;
            if (target != none) writes_.push_back({target, position != none ? state + ".value" : state});
            if (positionTarget != none)
                writes_.push_back({positionTarget, concat(combiner, "::positionOf(", state, ")")});
        }
        declareStates();
    }

    void describe(const core::Scan& sink) {
        const core::Accumulator& accumulator = sink.accumulator;
        line("    static constexpr bool needsOrder = ", std::boolalpha, sink.needsOrder(), ";");
        describe(core::ScanWith::Writes::everyPoint);
        if (sink.startsRun == none) return describe(core::Reduce{{accumulator}});
        addState(concat("InRuns<", statements_.combinerOf(accumulator.combiner, accumulator.value), ">"),
                 concat("{v", accumulator.value, "[i], u32(v", sink.startsRun, "[i])}"),
                 {accumulator.value, sink.startsRun});
        writes_.push_back({accumulator.target, "values[i].state0.open"});
        declareStates();
    }

    void describe(core::ScanWith::Writes writes) {
        line("    static constexpr auto writes = Writes{", static_cast<int>(writes), "};");
    }

    void describe(const core::ScanWith& sink) {
        for (const auto& [value, target] : sink.members) {
            addMember(concat("member", members_.size()), value);
            if (target != none) writes_.push_back({target, "values[i]." + members_.back().name});
        }
        declareValues();
        describe(sink.writes);
        line(operatorSource(sink));
    }

    void describeInOrder(Value key, Value value, Slot target, Slot countTarget) {
        addMember("key", key);
        addMember("value", value);
        declareValues();
        line("    __device__ auto results() const { return base", target, "; }");
        line("    __device__ auto count() const { return base", countTarget, "; }");
    }

    void describe(const core::ReduceByKey& sink) {
        const core::Accumulator& accumulator = sink.accumulator;
        describeInOrder(sink.key, accumulator.value, accumulator.target, sink.countTarget);
        line("    using Combiner = ", statements_.combinerOf(accumulator.combiner, accumulator.value), ";");
        line("    __device__ auto keys() const { return base", sink.keyTarget, "; }");
    }

    void describe(const core::Compact& sink) {
        describeInOrder(sink.keep, sink.value, sink.target, sink.countTarget);
    }

    void describe(const core::Scatter& sink) {
        addMember("value", sink.value);
        addMember("offset", sink.offset);
        declareValues();
        const std::string element = concat(statements_.first(sink.target), " + i * ",
                                           statements_.innerStride(sink.target), " + values[i].offset");
        if (sink.combiner)
            line("    using Combiner = ", statements_.combinerOf(*sink.combiner, sink.value), ";");
        line("    __device__ auto& target() { return base", sink.target, "; }");
        beginMethod("store", "const ");
        line(forEachPoint(sink.combiner
                              ? concat("    combineAtomically<Combiner>(", element, ", values[i].value);\n")
                              : concat("    *(", element, ") = values[i].value;\n")),
             "    }");
    }

    void beginMethod(const char* name, const char* constness) {
        line("\n    template <int n>");
        line("    __device__ __forceinline__ void ", name, "(const Coordinates<Index, rank>& at, ", constness,
             "Values (&values)[n]) const {");
    }

    std::string computeMembers(const std::string& packOwner = {}) const {
        std::vector<Value> wanted;
        std::string assignments;
        for (const Member& member : members_) {
            wanted.insert(wanted.end(), member.reads.begin(), member.reads.end());
            assignments += concat("    values[i].", member.name, " = ", member.value, ";\n");
        }
        return statements_.compute(wanted, packOwner) + forEachPoint(assignments);
    }

    void evaluate() {
        beginMethod("evaluate", "");
        line(computeMembers(), "    }");
    }

    void prefetch() {
        line(
            "\n    __device__ __forceinline__ void prefetch(const Coordinates<Index, rank>& at, unsigned "
            "count) const {");
        for (const Instruction& instruction : kernel_.program) {
            if (instruction.action == Action::load &&
                variant_.walks[instruction.slot].step == Walk::Step::one)
                line("        prefetchContiguous(", statements_.first(instruction.slot), ", count);");
        }
        line("    }");
    }

    void store() {
        beginMethod("store", "const ");
        for (const auto& [target, value] : writes_) {
            const Walk walk = variant_.walks[target];
            line("        Pack<", kernel_.accesses[target].type, ", n> pack", target, ";");
            line("#pragma unroll\n        for (int i = 0; i < n; ++i) pack", target, ".lane[i] = ", value,
                 ";");
            if (walk.step == Walk::Step::one) {
                line("        storeContiguous<", +walk.alignment, ">(", statements_.first(target), ", pack",
                     target, ");");
            } else {
                line("        storeStrided(", statements_.first(target), ", ",
                     statements_.innerStride(target), ", pack", target, ");");
            }
        }
        line("    }");
    }

    const core::Kernel& kernel_;
    const Variant& variant_;
    Statements statements_;
    std::string source_;
    std::vector<Member> members_;
    std::vector<Write> writes_;
    std::string identities_;
    std::string combinations_;
};

}  // namespace

std::string entryOf(Pattern pattern) { return concat("kiln_", templateOf(pattern).function); }

std::string finishEntryOf(Pattern pattern) {
    const Template used = templateOf(pattern);
    return concat("kiln_", used.finish != nullptr ? used.finish : used.function);
}

std::string generateSource(const core::Kernel& kernel, const Variant& variant) {
    return Generator(kernel, variant).run();
}

}  // namespace kiln::cuda
