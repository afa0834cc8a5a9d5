#include "core/loader.hpp"

#include <dlfcn.h>

#include <vector>

#include "core/trace.hpp"

namespace kiln::core {
namespace {

namespace fs = std::filesystem;

// Found when the library is loaded: its path may be relative, and the program may change directory later.
[[gnu::init_priority(101)]] const struct OwnDirectory {
    OwnDirectory() {
        Dl_info library{};
        std::error_code error;
        if (dladdr(this, &library) != 0) *path = fs::canonical(library.dli_fname, error).parent_path();
    }
    fs::path* path = new fs::path;  // outlives arrays in statics
} ownDirectory;

std::vector<fs::path> searchPath() {
    std::vector<fs::path> directories;
    std::istringstream list{std::string(environmentText("KILN_BACKEND_PATH"))};
    for (std::string directory; std::getline(list, directory, ':');) directories.emplace_back(directory);
    directories.emplace_back(environmentText("AF_BUILD_LIB_CUSTOM_PATH"));
    directories.push_back(*ownDirectory.path);
    std::erase_if(directories, [](const fs::path& directory) { return !directory.is_absolute(); });
    return directories;
}

std::string_view howToGet(std::string_view name) {
    if (name == "cpu") return "install Kiln again";
    if (name == "cuda") return "install the package kiln-cuda, or build Kiln with a CUDA toolkit";
    return "Kiln comes with no such plug-in";
}

fs::path find(std::string_view name) {
    const std::string file = concat("libkiln_", name, ".so");
    std::string searched;
    for (const fs::path& directory : searchPath()) {
        std::error_code error;
        if (fs::exists(directory / file, error)) return directory / file;
        searched += (searched.empty() ? "" : ", ") + directory.string();
    }
    fail(Status::loadLibrary, file, " is not in ", searched, "; ", howToGet(name),
         " (KILN_BACKEND_PATH names more folders to search)");
}

}  // namespace

std::unique_ptr<Backend> loadBackend(std::string_view name) {
    const std::string path = find(name);
    void* library = dlopen(path.c_str(), RTLD_NOW | RTLD_LOCAL | RTLD_NODELETE);
    if (library == nullptr) {
        fail(
            Status::loadLibrary, "cannot load ", path, ": ", dlerror(),
            "; install the libraries that it needs (ldd lists them), or add their folder to LD_LIBRARY_PATH");
    }
    const auto* plugin = static_cast<const Plugin*>(dlsym(library, "kiln_plugin"));
    if (plugin == nullptr)
        fail(Status::loadSymbol, path, " is not a Kiln plug-in: it has no symbol kiln_plugin");
    if (plugin->version != backendVersion) {
        fail(Status::loadLibrary, path, " has plug-in version ", plugin->version,
             ", but this libkiln needs version ", backendVersion, "; install both from one release of Kiln");
    }
    trace(Topic::unified, "loaded ", path);
    if (environmentFlag("AF_SHOW_LOAD_PATH")) std::printf("Using %s\n", path.c_str());
    return plugin->create();
}

}  // namespace kiln::core
