#include "backend/cuda/compiler.hpp"

#include <dlfcn.h>
#include <nvrtc.h>

#include <algorithm>
#include <iomanip>

#include "backend/cuda/embedded.hpp"
#include "core/error.hpp"

namespace kiln::cuda {
namespace {

using core::concat;
using core::fail;
using core::Status;

void check(nvrtcResult result, const char* what) {
    if (result == NVRTC_SUCCESS) return;
    fail(result == NVRTC_ERROR_OUT_OF_MEMORY ? Status::noMemory : Status::runtime, what,
         " failed: ", nvrtcGetErrorString(result));
}

std::vector<std::string> optionsFor(const Compilation& compilation, Target target) {
    std::vector<std::string> options{
        concat("--gpu-architecture=", target),
        // Otherwise a file in the working directory could be included,
        "--no-source-include",
        // and the stack limit of the whole process would change under the user's other threads.
        "--modify-stack-limit=false",
    };
    const Version version = compilerVersion();
    if (!compilation.isUsers) {
        options.insert(options.end(), {"--std=c++17", "--device-as-default-execution-space"});
        // Compiles faster, without the declarations of textures and of the runtime API.
        if (version >= Version{12, 6}) options.emplace_back("--minimal");
    }
    // NVRTC's own cache would open the driver, and hold a second copy of what DiskCache holds.
    if (version >= Version{12, 9}) options.emplace_back("--no-cache");
    options.insert(options.end(), compilation.options.begin(), compilation.options.end());
    return options;
}

std::string join(const std::vector<std::string>& words) {
    std::string line;
    for (const std::string& word : words) line.append(line.empty() ? "" : " ").append(word);
    return line;
}

class Program {
public:
    explicit Program(const std::string& source) {
        std::vector<const char*> paths;
        std::vector<const char*> texts;
        for (const EmbeddedHeader& header : embeddedHeaders()) {
            paths.push_back(header.path);
            texts.push_back(header.text);
        }
        check(nvrtcCreateProgram(&handle_, source.c_str(), "kernel.cu", static_cast<int>(paths.size()),
                                 texts.data(), paths.data()),
              "nvrtcCreateProgram");
    }
    Program(const Program&) = delete;
    Program& operator=(const Program&) = delete;
    ~Program() { nvrtcDestroyProgram(&handle_); }

    nvrtcResult compile(const std::vector<std::string>& options) {
        std::vector<const char*> words;
        words.reserve(options.size());
        for (const std::string& option : options) words.push_back(option.c_str());
        return nvrtcCompileProgram(handle_, static_cast<int>(words.size()), words.data());
    }

    void addName(const std::string& name) {
        check(nvrtcAddNameExpression(handle_, name.c_str()), "nvrtcAddNameExpression");
    }
    std::string mangled(const std::string& name) const {
        const char* lowered = nullptr;
        check(nvrtcGetLoweredName(handle_, name.c_str(), &lowered), "nvrtcGetLoweredName");
        return lowered;
    }

    Image cubin() const { return read(nvrtcGetCUBINSize, nvrtcGetCUBIN, "nvrtcGetCUBIN"); }
    Image ptx() const { return read(nvrtcGetPTXSize, nvrtcGetPTX, "nvrtcGetPTX"); }
    std::string log() const {
        const std::string text = read(nvrtcGetProgramLogSize, nvrtcGetProgramLog, "nvrtcGetProgramLog");
        return text.substr(0, text.find('\0'));
    }

private:
    std::string read(nvrtcResult (*getSize)(nvrtcProgram, std::size_t*),
                     nvrtcResult (*get)(nvrtcProgram, char*), const char* what) const {
        std::size_t size = 0;
        check(getSize(handle_, &size), what);
        std::string bytes(size, '\0');
        check(get(handle_, bytes.data()), what);
        return bytes;
    }

    nvrtcProgram handle_ = nullptr;
};

}  // namespace

Version compilerVersion() {
    Version version;
    check(nvrtcVersion(&version.release, &version.update), "nvrtcVersion");
    return version;
}

std::vector<Capability> supportedCapabilities() {
    int count = 0;
    check(nvrtcGetNumSupportedArchs(&count), "nvrtcGetNumSupportedArchs");
    std::vector<Capability> capabilities(count);
    check(nvrtcGetSupportedArchs(capabilities.data()), "nvrtcGetSupportedArchs");
    std::sort(capabilities.begin(), capabilities.end());
    return capabilities;
}

std::filesystem::path toolkitHeaders() {
    Dl_info library{};
    dladdr(reinterpret_cast<const void*>(&nvrtcVersion), &library);
    return std::filesystem::weakly_canonical(library.dli_fname).parent_path().parent_path() / "include";
}

Image compile(const Compilation& compilation, Target target) {
    const std::vector<std::string> options = optionsFor(compilation, target);
    Program program(compilation.source);
    for (const std::string& name : compilation.names) program.addName(name);
    if (const nvrtcResult result = program.compile(options); result != NVRTC_SUCCESS) {
        if (result == NVRTC_ERROR_OUT_OF_MEMORY) check(result, "nvrtcCompileProgram");
        if (compilation.isUsers) {
            // The names follow the source, so a fault in that would be blamed on them too.
            Program alone(compilation.source);
            if (alone.compile(options) != NVRTC_SUCCESS)
                fail(Status::argument, "NVRTC cannot compile the source:\n", alone.log());
            fail(Status::argument, "name is \"", compilation.names.front(),
                 "\", which is not one __global__ function of the source:\n", program.log());
        }
        fail(Status::internal, "NVRTC ", compilerVersion(), " could not compile a kernel (",
             nvrtcGetErrorString(result), "):\n", program.log(), "\noptions: ", join(options), "\nsource:\n",
             compilation.source);
    }
    std::string names;
    for (const std::string& name : compilation.names) names += program.mangled(name) + '\n';
    return names + (target.format == Target::Format::cubin ? program.cubin() : program.ptx());
}

std::string compilationKey(const Compilation& compilation, Target target) {
    std::string key = concat("NVRTC ", compilerVersion(), '\n');
    for (const auto& words : {optionsFor(compilation, target), compilation.names}) {
        for (const std::string& word : words) key += concat(std::quoted(word), ' ');
    }
    return concat(key, '\n', embeddedHeadersDigest(), '\n', compilation.source);
}

}  // namespace kiln::cuda
