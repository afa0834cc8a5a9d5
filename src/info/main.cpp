// kiln-info: what this installation of Kiln can run on, and why not on the rest.
#include <arrayfire.h>
#include <link.h>

#include <array>
#include <filesystem>
#include <iomanip>
#include <iostream>
#include <sstream>
#include <string>
#include <string_view>

namespace {

namespace fs = std::filesystem;

constexpr std::string_view usage =
    "Usage: kiln-info\n"
    "Prints Kiln's version, its kernel cache, and its backends with their devices. For a backend that\n"
    "cannot be used it says why, and what to do. The exit status is 1 if none can.\n";

struct Backend {
    af::Backend id;
    std::string_view name;
    std::string_view plugin;
    /// What af::deviceInfo's last string is.
    std::string_view compute;
};

constexpr std::array backends{Backend{AF_BACKEND_CUDA, "CUDA", "libkiln_cuda.so", "Compute capability"},
                              Backend{AF_BACKEND_CPU, "CPU", "libkiln_cpu.so", "Instruction set"}};

std::ostream& row(std::string_view label) { return std::cout << "  " << std::left << std::setw(20) << label; }

/// The path of the loaded library whose name starts so.
std::string pathOf(std::string_view name) {
    struct Search {
        std::string_view name;
        std::string path;
    } search{name, {}};
    const auto examine = [](dl_phdr_info* library, std::size_t /*size*/, void* state) {
        auto& [wanted, found] = *static_cast<Search*>(state);
        const fs::path path = library->dlpi_name;
        if (path.filename().native().starts_with(wanted)) found = fs::weakly_canonical(path);
        return 0;
    };
    dl_iterate_phdr(examine, &search);
    return search.path;
}

void printCache() {
    std::size_t length = 0;
    af_get_kernel_cache_directory(&length, nullptr);
    std::string folder(length, '\0');
    af_get_kernel_cache_directory(&length, folder.data());
    if (folder.empty()) {
        row("Kernel cache") << "none; name a folder in KILN_KERNEL_CACHE\n";
        return;
    }

    std::uintmax_t files = 0;
    std::uintmax_t bytes = 0;
    std::error_code error;
    for (const fs::directory_entry& entry : fs::directory_iterator(folder, error)) {
        const std::uintmax_t size = entry.file_size(error);
        if (error) continue;
        ++files;
        bytes += size;
    }
    row("Kernel cache") << folder << " (" << files << (files == 1 ? " file, " : " files, ") << std::fixed
                        << std::setprecision(1) << static_cast<double>(bytes) / (1U << 20U) << " MB)\n";
}

/// af::infoString has a line for each device, and brackets the number of the active one.
std::string describeActiveDevice() {
    const char* info = af::infoString();
    std::istringstream lines(info);
    af::freeHost(info);
    std::string line;
    while (std::getline(lines, line) && !line.starts_with('[')) {
    }
    return line.substr(line.find(' ') + 1);
}

void printDevice(const Backend& backend, int ordinal) {
    af::setDevice(ordinal);
    std::array<char, 64> name{}, platform{}, toolkit{}, compute{};
    af::deviceInfo(name.data(), platform.data(), toolkit.data(), compute.data());
    const std::string description = describeActiveDevice();
    row("Device " + std::to_string(ordinal)) << description << '\n';
    row("Toolkit") << toolkit.data() << '\n';
    row(backend.compute) << compute.data() << '\n';
}

/// Without the name of the function that failed, which the user did not call.
std::string_view reasonOf(const af::exception& error) {
    const std::string_view message = error.what();
    return message.substr(message.find(": ") + 2);
}

/// Returns whether it has a device that works.
bool printBackend(const Backend& backend, af::Backend standard) {
    std::cout << '\n' << backend.name << " backend" << (backend.id == standard ? " (the default)\n" : "\n");
    try {
        af::setBackend(backend.id);
    } catch (const af::exception& error) {
        row("Status") << reasonOf(error) << '\n';
        return false;
    }
    row("Plug-in") << pathOf(backend.plugin) << '\n';
    bool works = false;
    for (int ordinal = 0; ordinal < af::getDeviceCount(); ++ordinal) {
        try {
            printDevice(backend, ordinal);
            works = true;
        } catch (const af::exception& error) {
            row("Device " + std::to_string(ordinal)) << "unavailable: " << reasonOf(error) << '\n';
        }
    }
    return works;
}

}  // namespace

int main(int argc, char** argv) {
    if (argc > 1) {
        const bool asked = argv[1] == std::string_view("--help");
        (asked ? std::cout : std::cerr) << usage;
        return asked ? 0 : 2;
    }

    std::cout << af_get_revision() << " (ArrayFire interface " AF_VERSION ")\n";
    row("Library") << pathOf("libkiln.so") << '\n';
    printCache();
    af::Backend standard = AF_BACKEND_DEFAULT;
    af_get_active_backend(&standard);
    bool works = false;
    for (const Backend& backend : backends) works |= printBackend(backend, standard);
    return works ? 0 : 1;
}
