#include "backend/cuda/compiler.hpp"

#include <gtest/gtest.h>

#include <fstream>
#include <future>
#include <set>
#include <vector>

#include "backend/cuda/embedded.hpp"
#include "cuda/fails.hpp"
#include "support/scratch_directory.hpp"

namespace kiln::cuda {
namespace {

using core::concat;
using core::Status;
using test::fails;

constexpr Target cubin{90, Target::Format::cubin};
constexpr Target ptx{90, Target::Format::ptx};

std::string kernel(const std::string& name, const char* body = "*x = 1;") {
    return concat("extern \"C\" __global__ void ", name, "(float* x) { ", body, " }\n");
}

bool holds(const std::string& text, const std::string& part) { return text.find(part) != std::string::npos; }

TEST(CudaCompiler, MakesACubinOrPtxWithItsClosingZero) {
    EXPECT_TRUE(compile({kernel("fill")}, cubin).starts_with("\177ELF"));
    const Image text = compile({kernel("fill")}, ptx);
    EXPECT_TRUE(holds(text, ".target sm_90"));
    EXPECT_TRUE(holds(text, ".entry fill("));
    EXPECT_EQ(text.find('\0'), text.size() - 1);
}

TEST(CudaCompiler, RoundsDivisionsAndRootsCorrectlyAndKeepsSubnormals) {
    const Image text = compile({kernel("divide", "x[0] = sqrtf(x[1] / x[2]);")}, ptx);
    EXPECT_TRUE(holds(text, "div.rn.f32"));
    EXPECT_TRUE(holds(text, "sqrt.rn.f32"));
}

TEST(CudaCompiler, EveryEmbeddedHeaderCompilesForTheLowestAndHighestTargets) {
    std::string source;
    for (const EmbeddedHeader& header : embeddedHeaders())
        source += concat("#include \"", header.path, "\"\n");
    source += kernel("fill", "*x = kiln::scalar::highest<float>();");
    for (const Capability capability : {supportedCapabilities().front(), supportedCapabilities().back()}) {
        EXPECT_TRUE(holds(compile({source}, {capability, Target::Format::cubin}), "fill"));
    }
}

TEST(CudaCompiler, AnErrorCarriesTheLogTheOptionsAndTheSource) {
    const std::string source = "// first line\n" + kernel("broken", "*x = nowhere;");
    EXPECT_TRUE(fails(Status::internal,
                      {"kernel.cu(2)", "\"nowhere\" is undefined", "=sm_90", "--std=c++17", source},
                      [&] { compile({source}, cubin); }));
    EXPECT_TRUE(fails(Status::internal, {"=sm_12 "}, [] {
        compile({kernel("fill")}, {12, Target::Format::cubin});
    }));
    EXPECT_TRUE(holds(compile({kernel("fill")}, cubin), "fill"));
}

TEST(CudaCompiler, IncludesNothingFromTheWorkingDirectory) {
    const test::ScratchDirectory directory;
    std::ofstream(directory.path() / "stray.h") << "// valid\n";
    const std::filesystem::path previous = std::filesystem::current_path();
    std::filesystem::current_path(directory.path());
    EXPECT_TRUE(fails(Status::internal, {"open source file \"stray.h\""},
                      [] { compile({"#include \"stray.h\"\n" + kernel("fill")}, cubin); }));
    std::filesystem::current_path(previous);
}

TEST(CudaCompiler, ThreadsCompileAtOnce) {
    const auto source = [](std::size_t number) { return kernel(concat("fill", number)); };
    std::vector<std::future<Image>> images(4);
    for (std::size_t i = 0; i < images.size(); ++i)
        images[i] = std::async(std::launch::async, [&, i] { return compile({source(i)}, ptx); });
    for (std::size_t i = 0; i < images.size(); ++i) EXPECT_EQ(images[i].get(), compile({source(i)}, ptx));
}

TEST(CudaCompiler, TheKeyCoversAllThatDecidesTheImage) {
    const std::string key = compilationKey({kernel("fill")}, cubin);
    EXPECT_EQ(key, compilationKey({kernel("fill")}, cubin));
    const std::set keys{key, compilationKey({kernel("other")}, cubin), compilationKey({kernel("fill")}, ptx),
                        compilationKey({kernel("fill")}, {80, Target::Format::cubin})};
    EXPECT_EQ(keys.size(), 4U);
    EXPECT_TRUE(holds(key, concat("NVRTC ", compilerVersion())));
    EXPECT_TRUE(holds(key, "--std=c++17"));
    EXPECT_TRUE(holds(key, embeddedHeadersDigest()));
}

}  // namespace
}  // namespace kiln::cuda
