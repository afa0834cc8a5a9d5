// The kernels that are written by hand compile, in a real and a complex type and for the lowest and highest
// targets, wherever there is a toolkit.
#include <gtest/gtest.h>

#include "backend/cuda/compiler.hpp"
#include "backend/cuda/jit/named.hpp"

namespace kiln::cuda {
namespace {

using core::Dims;
using core::Type;

void expectCompiles(const std::vector<NamedSource>& sources) {
    for (const NamedSource& source : sources) {
        for (const Capability target : {supportedCapabilities().front(), supportedCapabilities().back()})
            EXPECT_NE(compile({source.text()}, {target}).find(source.entry()), std::string::npos)
                << source.text();
    }
}

std::vector<NamedSource> routinesFor(Type type, int order, core::Index count) {
    const auto source = [&](const char* routine, std::size_t operands,
                            std::initializer_list<bool> flags = {}) {
        const SmallJob::Batch batch{{nullptr, order, order, order}, 0, static_cast<int>(sizeOf(type)), 0};
        return smallSource(routine, type, flags, std::vector(operands, batch), count);
    };
    return {source("geqrf", 2),  source("orgqr", 2),         source("ormqr", 3, {true}),
            source("getrf", 2),  source("potrf", 2, {true}), source("trsm", 2, {true, false, true, true}),
            source("gesvd", 5),  source("heevd", 5),         source("geev", 5),
            triangleSource(type)};
}

TEST(NamedKernels, CompileForManySmallRealMatrices) { expectCompiles(routinesFor(Type::f32, 8, 10'000)); }
TEST(NamedKernels, CompileForFewComplexMatrices) { expectCompiles(routinesFor(Type::c64, 100, 10)); }

TEST(NamedKernels, CompileForFilters) {
    scalar::Convolution line{};
    scalar::Convolution image{};
    image.y = {.outputs = 100, .samples = 100, .taps = 5};
    expectCompiles({rowOrderSource(), convolutionSource(Type::f32, image), convolutionSource(Type::c64, line),
                    recurrenceSource(Type::f32, 2), recurrenceSource(Type::c64, 40),
                    rankFilterSource({Type::u8, Dims(9, 9), Dims(3, 2), 3}),
                    rankFilterSource({Type::f64, Dims(9, 9), Dims(9, 9), 40})});
}

}  // namespace
}  // namespace kiln::cuda
