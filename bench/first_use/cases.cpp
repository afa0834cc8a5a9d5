// The time to the first result, which only a new process can show. child.cpp is that process.
#include <cerrno>
#include <cstdio>
#include <cstdlib>
#include <filesystem>
#include <stdexcept>
#include <system_error>

#include "suite.hpp"

namespace kiln::bench {
namespace {

namespace fs = std::filesystem;

class TemporaryFolder {
public:
    TemporaryFolder() : path_(fs::temp_directory_path() / "kiln_bench.XXXXXX") {
        if (mkdtemp(path_.data()) == nullptr) throw std::system_error(errno, std::generic_category(), path_);
    }
    TemporaryFolder(const TemporaryFolder&) = delete;
    TemporaryFolder& operator=(const TemporaryFolder&) = delete;
    ~TemporaryFolder() {
        std::error_code ignored;
        fs::remove_all(path_, ignored);
    }

    const std::string& path() const { return path_; }

private:
    std::string path_;
};

std::string quotedForShell(const std::string& word) {
    std::string quoted = "'";
    for (const char letter : word) quoted += letter == '\'' ? std::string("'\\''") : std::string(1, letter);
    return quoted + '\'';
}

double secondsOfChild(const std::vector<std::string>& arguments) {
    std::string command =
        quotedForShell(fs::read_symlink("/proc/self/exe").replace_filename("kiln_first_use"));
    for (const std::string& argument : arguments) command += ' ' + quotedForShell(argument);
    std::FILE* output = popen(command.c_str(), "r");
    if (output == nullptr) throw std::system_error(errno, std::generic_category(), command);
    double seconds = 0;
    const bool hasAnswered = std::fscanf(output, "%lf", &seconds) == 1;
    if (pclose(output) != 0 || !hasAnswered) throw std::runtime_error(command + " failed");
    return seconds;
}

/// A first child is left out. It brings the libraries into memory, and fills a cache that the others share.
Measurement measureChildren(int children, const Sampler& child) {
    child();
    Measurement measured = measure({.fewestSamples = children}, child);
    measured.allocations.reset();  // They are this process's.
    return measured;
}

/// Each takes a second or so to create its context.
constexpr int cudaChildren = 3;

Measurement fromMain() {
    return measureChildren(9, [] { return secondsOfChild({"cpu"}); });
}

Measurement withColdCache() {
    return measureChildren(cudaChildren, [] { return secondsOfChild({"cuda", TemporaryFolder().path()}); });
}

Measurement withWarmCache() {
    const TemporaryFolder cache;
    return measureChildren(cudaChildren, [&] { return secondsOfChild({"cuda", cache.path()}); });
}

}  // namespace

std::vector<Case> firstUseCases(const Platform& platform) {
    if (platform.isCpu()) return {{"from_main", fromMain}};
    return {{"cold_cache", withColdCache}, {"warm_cache", withWarmCache}};
}

}  // namespace kiln::bench
