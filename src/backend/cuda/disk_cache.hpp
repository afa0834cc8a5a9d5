#pragma once

#include <cstdint>
#include <filesystem>
#include <optional>
#include <string>
#include <string_view>

namespace kiln::cuda {

/// Keeps compiled kernels between processes. Any number of threads and processes may share a directory.
/// No failure is an error: what cannot be read is a miss, and what cannot be written is dropped. A directory
/// or an entry is used only if it is this user's, and nobody else may write to it.
class DiskCache {
public:
    static constexpr std::uintmax_t defaultCapacity = std::uintmax_t{256} << 20;

    /// With an empty `directory` nothing is kept. `capacity` is in bytes.
    explicit DiskCache(std::filesystem::path directory, std::uintmax_t capacity = defaultCapacity);

    std::optional<std::string> find(std::string_view key) const;
    /// Replaces the key's entry, and soon removes the least recently used ones that no longer fit.
    void store(std::string_view key, std::string_view value) const;

private:
    std::filesystem::path directory_;
    std::uintmax_t capacity_;
};

}  // namespace kiln::cuda
