// The kernels that are written by hand compile, in a real and a complex type, wherever there is a toolkit.
#include <gtest/gtest.h>

#include "backend/cuda/compiler.hpp"
#include "backend/cuda/jit/named.hpp"

namespace kiln::cuda {
namespace {

using core::Dims;
using core::Type;

void expectCompiles(const std::vector<std::string>& sources) {
    for (const std::string& source : sources) {
        EXPECT_NE(compile(source, {supportedCapabilities().front()}).find(namedEntry), std::string::npos)
            << source;
    }
}

std::vector<std::string> routinesFor(Type type) {
    return {smallSource("geqrf", type, {}, 2),     smallSource("orgqr", type, {}, 2),
            smallSource("ormqr", type, {true}, 3), smallSource("getrf", type, {}, 2),
            smallSource("potrf", type, {true}, 2), smallSource("trsm", type, {true, false, true, true}, 2),
            smallSource("gesvd", type, {}, 5),     smallSource("heevd", type, {}, 5),
            smallSource("geev", type, {}, 5)};
}

TEST(NamedKernels, CompileForSmallRealMatrices) { expectCompiles(routinesFor(Type::f32)); }
TEST(NamedKernels, CompileForSmallComplexMatrices) { expectCompiles(routinesFor(Type::c64)); }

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
