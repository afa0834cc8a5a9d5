// Runs the reader that KILN_FUZZ_READER names, and first writes its seeds to the folder `corpus`.
#include <cstdint>
#include <cstdlib>

#include "fuzz/readers.hpp"

namespace {

using namespace kiln::fuzz;

Reader chosen;

}  // namespace

extern "C" int LLVMFuzzerInitialize(int* /*argc*/, char*** /*argv*/) {
    const char* name = std::getenv("KILN_FUZZ_READER");
    for (const Reader& reader : everyReader()) {
        if (name != nullptr && std::string_view(name) == reader.name) chosen = reader;
    }
    if (chosen.name == nullptr) throw std::runtime_error("KILN_FUZZ_READER names no reader");

    std::filesystem::create_directory("corpus");
    int number = 0;
    for (const std::string& seed : chosen.seeds()) overwrite("corpus/seed-" + std::to_string(++number), seed);
    return 0;
}

extern "C" int LLVMFuzzerTestOneInput(const std::uint8_t* data, std::size_t size) {
    chosen.read({reinterpret_cast<const char*>(data), size});
    return 0;
}
