// Runs kiln-info as a user does, with plug-ins that work, that are missing and that cannot be loaded.
#include <gmock/gmock.h>
#include <unistd.h>

#include <filesystem>
#include <fstream>
#include <string>

#include "examples/program.hpp"

namespace {

namespace fs = std::filesystem;
using testing::ContainsRegex;
using testing::HasSubstr;
using testing::Not;
using testing::StartsWith;

class Info : public testing::Test {
protected:
    Info() { fs::create_directories(folder); }
    ~Info() override { fs::remove_all(folder); }

    static Outcome runWith(const std::string& variables) {
        return runProgram("env", "CUDA_VISIBLE_DEVICES= " + variables + " '" INFO_PATH "'");
    }
    static std::string assign(const std::string& variable, const fs::path& path) {
        return variable + "='" + path.string() + "' ";
    }

    const fs::path folder = fs::path(testing::TempDir()) / ("info_test_" + std::to_string(getpid()));
    const fs::path library = fs::canonical(LIBRARY_PATH);
};

TEST_F(Info, DescribesTheLibraryAndTheCpu) {
    const Outcome outcome = runWith("KILN_NUM_THREADS=1");
    EXPECT_EQ(outcome.status, 0);
    EXPECT_THAT(outcome.text, StartsWith("Kiln " PROJECT_VERSION " (ArrayFire interface 3.10.0)\n"));
    EXPECT_THAT(outcome.text, HasSubstr(library));
    EXPECT_THAT(outcome.text, HasSubstr(library.parent_path() / "libkiln_cpu.so"));
    EXPECT_THAT(outcome.text, HasSubstr("CPU backend (the default)\n"));
    EXPECT_THAT(outcome.text, ContainsRegex("Device 0 [^\n]* MB, 1 thread[^\n]*BLAS"));
    EXPECT_THAT(outcome.text, ContainsRegex("Instruction set +[A-Za-z]"));
}

TEST_F(Info, DescribesEachGpu) {
    const Outcome outcome = runWith(assign("KILN_BACKEND_PATH", MOCK_GPU_FOLDER));
    EXPECT_THAT(outcome.text,
                ContainsRegex("CUDA backend \\(the default\\)\n  Plug-in [^\n]*mock_gpu/libkiln_cuda.so\n"
                              "(  Device [01] [^\n]*\n  Toolkit [^\n]*\n  Compute capability [^\n]*\n){2}"));
    EXPECT_THAT(outcome.text, Not(HasSubstr("navailable")));
}

TEST_F(Info, MeasuresTheCache) {
    std::ofstream(folder / "one") << std::string(1U << 20U, 'x');
    std::ofstream(folder / "other") << std::string(1U << 19U, 'x');
    EXPECT_THAT(runWith(assign("KILN_KERNEL_CACHE", folder)).text,
                HasSubstr(folder.string() + " (2 files, 1.5 MB)"));
    EXPECT_THAT(runWith(assign("KILN_KERNEL_CACHE", folder / "new")).text,
                HasSubstr("new (0 files, 0.0 MB)"));
    EXPECT_THAT(runWith("HOME= XDG_CACHE_HOME= KILN_KERNEL_CACHE=").text, HasSubstr("none; name a folder"));
}

TEST_F(Info, SaysHowToGetAMissingPlugin) {
    fs::copy_file(library, folder / LIBRARY_SONAME);
    const Outcome outcome = runWith("KILN_BACKEND_PATH= " + assign("LD_LIBRARY_PATH", folder));
    EXPECT_EQ(outcome.status, 1);
    EXPECT_THAT(outcome.text,
                ContainsRegex("Status [^\n]*libkiln_cuda.so is not in [^\n]*install the package kiln-cuda"));
    EXPECT_THAT(outcome.text,
                ContainsRegex("Status [^\n]*libkiln_cpu.so is not in [^\n]*install Kiln again"));
}

TEST_F(Info, SaysWhatToDoAboutAPluginThatDoesNotLoad) {
    std::ofstream(folder / "libkiln_cuda.so") << "not a library";
    const Outcome outcome = runWith(assign("KILN_BACKEND_PATH", folder));
    EXPECT_EQ(outcome.status, 0);
    EXPECT_THAT(outcome.text,
                ContainsRegex("Status [^\n]*cannot load [^\n]*libkiln_cuda.so[^\n]*LD_LIBRARY_PATH"));
}

TEST_F(Info, TakesNoArgumentButHelp) {
    EXPECT_EQ(runProgram(INFO_PATH, "--help").status, 0);
    const Outcome outcome = runProgram(INFO_PATH, "--verbose");
    EXPECT_EQ(outcome.status, 2);
    EXPECT_THAT(outcome.text, StartsWith("Usage: kiln-info"));
}

}  // namespace
