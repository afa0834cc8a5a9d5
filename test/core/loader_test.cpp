// A process loads each plug-in once, so each of these tests runs in a child.
#include <cstdlib>
#include <iostream>
#include <memory>

#include "support/support.hpp"

namespace kiln::test {
namespace {

using testing::ExitedWithCode;

/// Exits with 0 if the backend computes, and with 1 and the reason if it is refused and the CPU still works.
[[noreturn]] void tryBackend(af::Backend backend, const std::string& searchPath) {
    const VariableScope path("KILN_BACKEND_PATH", searchPath);
    int status = 0;
    try {
        af::setBackend(backend);
    } catch (const af::exception& error) {
        std::cerr << error.what();
        af::setBackend(AF_BACKEND_CPU);
        status = error.err() == AF_ERR_LOAD_LIB ? 1 : 2;
    }
    std::exit(af::sum<int>(af::range(5)) == 10 ? status : 3);
}

std::string libraryFolder(const char* name) { return buildDirectory() / "lib" / name; }

TEST(Loader, SearchesEachFolderOfThePath) {
    EXPECT_EXIT(tryBackend(oracle, libraryFolder("missing") + ":" + libraryFolder("oracle")),
                ExitedWithCode(0), "");
}

TEST(Loader, FindsItsOwnPluginsWithoutAPath) {
    EXPECT_EXIT(tryBackend(AF_BACKEND_CPU, ""), ExitedWithCode(0), "");
}

TEST(Loader, NamesAMissingPluginAndWhereItLooked) {
    EXPECT_EXIT(tryBackend(AF_BACKEND_ONEAPI, libraryFolder("oracle")), ExitedWithCode(1),
                "libkiln_oneapi.so is not in .*lib/oracle");
}

TEST(Loader, RefusesAPluginOfAnotherVersionByName) {
    EXPECT_EXIT(tryBackend(AF_BACKEND_ONEAPI, libraryFolder("other_version")), ExitedWithCode(1),
                "other_version/libkiln_oneapi.so has plug-in version 999");
}

TEST(Loader, NeverSearchesTheCurrentDirectory) {
    const auto tryFromBesideTheOracle = [](const char* searchPath) {
        std::filesystem::current_path(libraryFolder("oracle"));
        tryBackend(oracle, searchPath);
    };
    for (const char* searchPath : {"", ":", ".", "../oracle"}) {
        EXPECT_EXIT(tryFromBesideTheOracle(searchPath), ExitedWithCode(1), "libkiln_opencl.so is not in")
            << "with the path '" << searchPath << "'";
    }
}

struct Arrays {
    af::array stored = af::range(1000000).copy();
    af::array pending = stored + af::max(stored);
    af::array neverEvaluated = af::sum(af::randu(1000));
};

struct CountAndDelete {
    void operator()(Arrays* arrays) const {
        std::cerr << "count " << af::count<int>(arrays->pending);
        delete arrays;
    }
};

// Constructed before anything that Kiln makes on first use, and so destroyed after it.
std::unique_ptr<Arrays> global;
std::unique_ptr<Arrays, CountAndDelete> usedAtExit;

KILN_SUITE(Exit, everyBackend());

TEST_P(Exit, AGlobalArrayIsDestroyedAfterMain) {
    EXPECT_EXIT((global = std::make_unique<Arrays>(), std::exit(0)), ExitedWithCode(0), "");
}

// CUDA's own runtime has shut down by then.
TEST(ExitOnCpu, AGlobalsDestructorCanStillCompute) {
    const BackendScope scope(AF_BACKEND_CPU);
    EXPECT_EXIT((usedAtExit.reset(new Arrays), std::exit(0)), ExitedWithCode(0), "count 1000000");
}

}  // namespace
}  // namespace kiln::test
