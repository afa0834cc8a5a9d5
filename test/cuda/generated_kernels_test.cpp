// NVRTC needs no GPU, so the kernels that real programs generate are compiled wherever there is a toolkit.
#include <map>
#include <set>

#include "backend/cuda/compiler.hpp"
#include "backend/cuda/jit/launch_plan.hpp"
#include "backend/cuda/jit/short_lines.hpp"
#include "backend/cuda/jit/source.hpp"
#include "cuda/template_programs.hpp"
#include "oracle/observer.hpp"

namespace kiln::cuda {
namespace {

using af::array;
using af::randu;
using af::seq;
using af::span;

/// The sources that the CUDA backend would compile for a program, gathered while the oracle runs it.
using Sources = std::map<std::string, Pattern>;

Sources sourcesOf(void (*program)()) {
    Sources sources;
    test::observeKernels(program, [&](const core::Kernel& given) {
        const core::Kernel kernel = withShortLinesFolded(given).value_or(given);
        const Variant variant = chooseVariant(kernel);
        sources.emplace(generateSource(kernel, variant), variant.pattern);
    });
    return sources;
}

array stored(const af::dim4& dims, af::dtype type = f32) {
    array values = randu(dims, type);
    return af::eval(values);
}

template <af::dtype type>
void everyTemplate() {
    for (const test::TemplateProgram& program : test::templatePrograms()) {
        std::vector<array> results =
            program.run([](const af::dim4& dims) { return test::Host(type, dims).upload(); });
        test::evaluateTogether(results);
    }
}

template <af::dtype type>
void everySink() {
    const array x = stored({131, 67}, type);
    array value;
    array position;
    (x(seq(1, 130), span) + af::shift(x, 3, 5)(seq(129, 0, -1), span)).eval();
    af::sum(x.T() * x.T(), 0).eval();
    af::max(value, position, x, 0);
    af::eval(value, position);
    af::min(value, position, stored({3, 5000}, type), 0);
    af::eval(position);
    af::accum(x).eval();
    af::scanByKey(af::range(x.dims(), 0, s32) / 5, x, 0, AF_BINARY_MAX);
    x(x != 0).eval();
    kiln::scatter(x, af::range(131, 1, 1, 1, 0, u32) / 2, x).eval();
    kiln::scatter(stored(10, type), af::range(x.dims(), 0, u32), x).eval();
    af::min(value, position, x - af::max(x, 1), 1);
    af::eval(position);
    af::max(value, position, af::sum(stored({4, 1, 900}, type) * stored({4, 5}, type), 0), 1);
    (position + 1).eval();
    kiln::reduceByKey(position, value, af::range(131, 1, 1, 1, 0, u32) / 7, x,
                      [&](const array& a, const array& b) { return af::select(b != x(0), b, a); });
    af::minByKey(position, value, af::range(131, 1, 1, 1, 0, u32) / 7, x, 0);
}

void functionsAndDraws() {
    const array z = af::randn(5000, c32);
    const array x = af::randn(5000, f64);
    array a = af::pow(af::asin(z), af::tanh(z)) / af::sqrt(z);
    array b = af::select(af::erf(x) > af::lgamma(x), af::atan2(x, 2.0), af::rem(x, 3.0)).as(f16);
    array c = af::pow(x.as(s16), 3) % (x.as(u8) << 2);
    af::eval(a, b, c);
    af::count(randu(5000) < af::flip(randu(5000), 0)).eval();
    af::sum(stored(7)).eval();
    kiln::capture({&b}, [&] { b += (randu(5000, bf16) * randu(5000, f8e5m2)).as(f16); });
}

/// Each step branches on a scalar, which must not multiply the time to compile.
void longChainsOfDivisions() {
    array quotients = stored(9000, s32);
    array remainders = quotients;
    for (int i = 2; i < 14; ++i) {
        quotients = (quotients + 100 * i) / i;
        remainders = (remainders + 100 * i) % (1000 + i);
    }
    quotients.eval();
    remainders.eval();
    const array wide = stored({64, 64, 3}, s64);
    const array picked = af::lookup(wide, af::range(64, 1, 1, 1, 0, s32) % 7, 1);
    (wide / 2 / 3 / 5 + picked).eval();
    (af::pow(af::pow(af::pow(wide, 3), 5), 7) + picked).eval();
    af::count<double>(wide > af::lookup(wide, af::range(3, 1, 1, 1, 0, s32) % 2, 2));
    af::pad(stored({130, 130}), {1, 1, 0, 0}, {1, 1, 0, 0}, AF_PAD_SYM).eval();
    kiln::searchSorted(stored(5000, s64), stored(9000)).eval();
}

void expectCompiles(const Sources& sources, Target target) {
    ASSERT_FALSE(sources.empty());
    for (const auto& [source, pattern] : sources)
        EXPECT_NE(compile({source}, target).find(entryOf(pattern)), Image::npos);
}

class GeneratedKernels : public testing::TestWithParam<void (*)()> {};

TEST_P(GeneratedKernels, CompileForHopper) { expectCompiles(sourcesOf(GetParam()), {90}); }

INSTANTIATE_TEST_SUITE_P(, GeneratedKernels,
                         testing::Values(everySink<f32>, everySink<c64>, everySink<u8>, everySink<f8e4m3>,
                                         everySink<s64>, functionsAndDraws, longChainsOfDivisions));

TEST(KernelTemplates, AllHaveAProgram) {
    std::set<Pattern> patterns;
    for (const auto& [source, pattern] : sourcesOf(everyTemplate<f32>)) patterns.insert(pattern);
    EXPECT_EQ(patterns.size(), static_cast<std::size_t>(Pattern::reduceByKey) + 1);
}

TEST(KernelTemplates, CompileForTheLowestAndHighestTargets) {
    Sources sources = sourcesOf(everyTemplate<f64>);
    sources.merge(sourcesOf(functionsAndDraws));
    expectCompiles(sources, {supportedCapabilities().front()});
    expectCompiles(sources, {supportedCapabilities().back()});
}

TEST(KernelTemplates, CompileWith64BitIndices) {
    for (const auto& [generated, pattern] : sourcesOf(everyTemplate<f32>)) {
        std::string source = generated;
        const std::string narrow = "using Index = s32;\n    using Count = u32;";
        ASSERT_NE(source.find(narrow), std::string::npos);
        source.replace(source.find(narrow), narrow.size(), "using Index = s64;\n    using Count = u64;");
        expectCompiles({{source, pattern}}, {supportedCapabilities().back(), Target::Format::ptx});
    }
}

// An array that is indexed at run time leaves the registers, which makes a kernel several times slower.
TEST(KernelTemplates, UseNoLocalMemory) {
    Sources sources = sourcesOf(everyTemplate<f32>);
    sources.merge(sourcesOf([] {
        for (const af::dim4& dims : {af::dim4(5001, 3), {301, 301}}) {
            for (const int axis : {0, 1}) af::accum(stored(dims, u8), axis);
        }
    }));
    for (const auto& [source, pattern] : sources)
        EXPECT_EQ(compile({source}, {90, Target::Format::ptx}).find(".local"), Image::npos) << source;
}

TEST(KernelSources, HoldNoScalarAndNoExtent) {
    const Sources first = sourcesOf([] { af::sum(2.5 * stored(1 << 13) + 1).eval(); });
    const Sources second = sourcesOf([] { af::sum(1 * stored(3 << 13) + 1).eval(); });
    EXPECT_EQ(first, second);
}

TEST(Divisor, DividesExactlyBelowHalfTheRange) {
    const auto check = []<class Count>(Count divisor) {
        Launch launch;
        launch.steps.append(static_cast<core::Index>(divisor));
        const Divisor<Count> by = geometryOf<Count>({}, launch, nullptr, nullptr).steps[0];
        const Count largest = ~Count{0} / 2;
        for (const Count number :
             {Count{0}, divisor - 1, divisor, largest / divisor * divisor - 1, largest}) {
            const auto high =
                static_cast<Count>((__uint128_t{number} * by.multiplier) >> (8 * sizeof(Count)));
            EXPECT_EQ((high + number) >> by.shift, number / divisor) << number << " / " << divisor;
        }
    };
    for (const scalar::u32 divisor : {1U, 2U, 3U, 7U, 641U, 4096U, 65537U, 0x7fffffffU}) {
        check(divisor);
        check(scalar::u64{divisor});
        check(scalar::u64{divisor} * 1000003);
    }
}

}  // namespace
}  // namespace kiln::cuda
