// NVRTC, by way of the host compiler and its sanitizers. Its version and its list of targets stay the real
// ones.
#include <fcntl.h>
#include <nvrtc.h>
#include <spawn.h>
#include <sys/wait.h>

#include <algorithm>
#include <cstdlib>
#include <iomanip>
#include <map>
#include <regex>

#include "core/error.hpp"
#include "emulator/module.hpp"
#include "support/files.hpp"

namespace fs = std::filesystem;
using kiln::core::concat;
using kiln::test::contentsOf;
using namespace kiln::emulator;

struct _nvrtcProgram {
    fs::path directory = temporaryPath();
    std::string source;
    /// From each name that was asked for to its mangled form.
    std::map<std::string, std::string> names;
    std::string log;
    std::string image;
};

namespace {

void writeFile(const fs::path& path, std::string_view text) {
    fs::create_directories(path.parent_path());
    kiln::test::overwrite(path, text);
}

/// Those that were asked for by name, or else Kiln's own.
std::string listOfEntries(const _nvrtcProgram& program) {
    std::string list =
        "\nextern \"C\" [[gnu::visibility(\"default\")]] const kiln::emulator::Entry kiln_entries[] = {\n";
    const auto kernel = [](const std::string& name) {
        return concat("kiln::emulator::Kernel<&", name, ">::");
    };
    for (const auto& [name, mangled] : program.names)
        list += concat('{', kernel(name), "mangledName(), ", kernel(name), "call},\n");
    const std::regex own(R"(\bkiln_\w+(?=\(const ))");
    for (std::sregex_iterator match(program.source.begin(), program.source.end(), own), end; match != end;
         ++match)
        list +=
            concat('{', std::quoted(match->str()), ", ", kernel("kiln::cuda::" + match->str()), "call},\n");
    return list + "{}};\n";
}

/// Runs it without the preloaded libraries. Its messages go to the file `log`.
bool succeeds(std::vector<std::string> command, const fs::path& directory) {
    std::vector<char*> words(command.size() + 1);
    std::ranges::transform(command, words.begin(), [](std::string& word) { return word.data(); });
    std::string path = concat("PATH=", std::getenv("PATH"));
    char* const environment[] = {path.data(), nullptr};
    posix_spawn_file_actions_t actions;
    posix_spawn_file_actions_init(&actions);
    posix_spawn_file_actions_addchdir_np(&actions, directory.c_str());
    posix_spawn_file_actions_addopen(&actions, STDERR_FILENO, "log", O_WRONLY | O_CREAT, S_IRUSR | S_IWUSR);
    pid_t child = 0;
    int status = posix_spawn(&child, words[0], &actions, nullptr, words.data(), environment);
    posix_spawn_file_actions_destroy(&actions);
    if (status == 0) waitpid(child, &status, 0);
    return status == 0;
}

nvrtcResult copyText(const std::string& text, char* to) {
    std::copy_n(text.c_str(), text.size() + 1, to);
    return NVRTC_SUCCESS;
}

}  // namespace

nvrtcResult nvrtcCreateProgram(nvrtcProgram* program, const char* source, const char*, int headerCount,
                               const char* const* headers, const char* const* paths) {
    *program = new _nvrtcProgram;
    (*program)->source = source;
    for (int i = 0; i < headerCount; ++i) writeFile((*program)->directory / "include" / paths[i], headers[i]);
    return NVRTC_SUCCESS;
}

nvrtcResult nvrtcDestroyProgram(nvrtcProgram* program) {
    fs::remove_all((*program)->directory);
    delete *program;
    return NVRTC_SUCCESS;
}

nvrtcResult nvrtcAddNameExpression(nvrtcProgram program, const char* name) {
    program->names.try_emplace(name);
    return NVRTC_SUCCESS;
}

nvrtcResult nvrtcCompileProgram(nvrtcProgram program, int optionCount, const char* const* options) {
    std::vector<std::string> command{
        KILN_HOST_COMPILER, "kernel.cpp", "-o", "kernel.so", "-std=c++17", "-g1", "-pipe", "-fno-exceptions",
        // Modules differ in what their templates of one name do, and so must share none.
        "-shared", "-fPIC", "-nodefaultlibs", "-fvisibility=hidden", "-fno-gnu-unique",
        "-fsanitize=address,undefined,bounds-strict", "-fno-sanitize-recover=all",
        "-ftrivial-auto-var-init=pattern",
        // Such a cast would get past hardware::asVector, and past SourceRules.cmake too.
        "-Werror=old-style-cast", "-I", KILN_DEVICE_HEADERS, "-Iinclude", "-include", "cuda.hpp"};
    std::string target;
    for (const std::string_view option : std::span(options, optionCount)) {
        const std::string value(option.substr(option.find('=') + 1));
        if (option.starts_with("--gpu-architecture=")) target = value;
        if (option.starts_with("--pre-include=")) command.insert(command.end(), {"-include", value});
        if (option.starts_with("-D")) command.emplace_back(option);
    }
    command.push_back(concat("-D__CUDA_ARCH__=", target.substr(target.find('_') + 1), '0'));

    writeFile(program->directory / "kernel.cpp", program->source + listOfEntries(*program));
    if (!succeeds(command, program->directory)) {
        program->log = contentsOf(program->directory / "log");
        return NVRTC_ERROR_COMPILATION;
    }
    program->image = imageOf(target, contentsOf(program->directory / "kernel.so"));
    if (program->names.empty()) return NVRTC_SUCCESS;
    const Module module(program->image.data());
    auto entry = module.entries().begin();
    for (auto& [name, mangled] : program->names) mangled = entry++->name;
    return NVRTC_SUCCESS;
}

nvrtcResult nvrtcGetLoweredName(nvrtcProgram program, const char* name, const char** mangled) {
    *mangled = program->names.at(name).c_str();
    return NVRTC_SUCCESS;
}

nvrtcResult nvrtcGetProgramLogSize(nvrtcProgram program, size_t* size) {
    return *size = program->log.size() + 1, NVRTC_SUCCESS;
}
nvrtcResult nvrtcGetProgramLog(nvrtcProgram program, char* log) { return copyText(program->log, log); }
nvrtcResult nvrtcGetCUBINSize(nvrtcProgram program, size_t* size) {
    return *size = program->image.size() + 1, NVRTC_SUCCESS;
}
nvrtcResult nvrtcGetCUBIN(nvrtcProgram program, char* cubin) { return copyText(program->image, cubin); }
nvrtcResult nvrtcGetPTXSize(nvrtcProgram program, size_t* size) { return nvrtcGetCUBINSize(program, size); }
nvrtcResult nvrtcGetPTX(nvrtcProgram program, char* ptx) { return nvrtcGetCUBIN(program, ptx); }
