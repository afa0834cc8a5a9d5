// An entry of the CUDA backend's cache of compiled kernels.
#include "backend/cuda/disk_cache.hpp"
#include "fuzz/readers.hpp"
#include "support/scratch_directory.hpp"

namespace kiln::fuzz {
namespace {

constexpr std::string_view key = "sm_90\n__global__ void kernel() {}";

/// A cache with one entry, whose file is known.
struct Cache {
    Cache() {
        cache.store(key, "");
        entry = std::filesystem::directory_iterator(scratch.path())->path();
    }

    std::string entryFor(std::string_view value) const {
        cache.store(key, value);
        require(cache.find(key) == value, "storing replaces whatever the entry held");
        return contentsOf(entry);
    }

    test::ScratchDirectory scratch;
    cuda::DiskCache cache{scratch.path()};
    std::filesystem::path entry;
};

bool read(std::string_view input) {
    static const Cache one;
    overwrite(one.entry, input);
    const std::optional<std::string> value = one.cache.find(key);
    const bool isAsStored = one.entryFor(value.value_or("compiled again")) == input;
    require(value.has_value() == isAsStored, "an entry is a hit only if it is exactly as it would be stored");
    return isAsStored;
}

std::vector<std::string> seeds() {
    const Cache one;
    return {one.entryFor(""), one.entryFor(".version 8.0\n.target sm_90\n"),
            one.entryFor("\177ELF" + std::string(200, '\0'))};
}

}  // namespace

const Reader kernelCache{"kernel_cache", seeds, read};

}  // namespace kiln::fuzz
