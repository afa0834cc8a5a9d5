#include "backend/cuda/disk_cache.hpp"

#include <fcntl.h>
#include <unistd.h>

#include <algorithm>
#include <cstdio>
#include <cstdlib>
#include <fstream>
#include <functional>
#include <iomanip>
#include <sstream>
#include <utility>
#include <vector>

#include "core/error.hpp"

namespace kiln::cuda {
namespace {

namespace fs = std::filesystem;
using core::concat;

/// The directory may hold other files, and only those with this prefix are ever removed.
constexpr std::string_view namePrefix = "kiln-kernel-";

std::size_t hashOf(std::string_view bytes) { return std::hash<std::string_view>{}(bytes); }

std::string nameOf(std::string_view key) { return concat(namePrefix, std::hex, hashOf(key)); }

/// An entry holds its whole key, so two keys that share a name are never taken for each other.
/// It is this heading, then the value, then the value's checksum.
std::string headingOf(std::string_view key) { return concat(key.size(), '\n', key); }

constexpr int checksumSize = 16;

std::string checksumOf(std::string_view value) {
    return concat(std::hex, std::setfill('0'), std::setw(checksumSize), hashOf(value));
}

/// Empty if the file cannot be read.
std::string readFile(const fs::path& path) {
    std::ostringstream bytes;
    bytes << std::ifstream(path, std::ios::binary).rdbuf();
    return std::move(bytes).str();
}

/// Readers see the old file or the new one, never a part. Only its owner may read or write it.
void replaceFile(const fs::path& path, std::string_view bytes) {
    std::string draft = path.string() + ".XXXXXX";
    const int file = mkostemp(draft.data(), O_CLOEXEC);
    if (file < 0) return;
    const bool written = std::cmp_equal(write(file, bytes.data(), bytes.size()), bytes.size());
    const bool closed = close(file) == 0;
    if (!written || !closed || rename(draft.c_str(), path.c_str()) != 0) unlink(draft.c_str());
}

/// Drafts count too, so those of a process that was killed go in their turn.
void trim(const fs::path& directory, std::uintmax_t capacity) {
    struct File {
        fs::path path;
        fs::file_time_type used;
        std::uintmax_t size;
    };
    std::vector<File> files;
    std::error_code error;
    for (fs::directory_iterator entry(directory, error), end; !error && entry != end;
         entry.increment(error)) {
        if (!entry->path().filename().native().starts_with(namePrefix)) continue;
        std::error_code gone;  // Another process may be trimming too.
        const fs::file_time_type used = entry->last_write_time(gone);
        const std::uintmax_t size = entry->file_size(gone);
        if (!gone) files.push_back({entry->path(), used, size});
    }

    std::sort(files.begin(), files.end(), [](const File& a, const File& b) { return a.used > b.used; });
    std::uintmax_t total = 0;
    for (const File& file : files) {
        total += file.size;
        if (total > capacity) fs::remove(file.path, error);
    }
}

}  // namespace

DiskCache::DiskCache(fs::path directory, std::uintmax_t capacity)
    : directory_(std::move(directory)), capacity_(capacity) {}

std::optional<std::string> DiskCache::find(std::string_view key) const {
    if (directory_.empty()) return std::nullopt;
    const fs::path path = directory_ / nameOf(key);
    const std::string entry = readFile(path);
    const std::string heading = headingOf(key);
    if (entry.size() < heading.size() + checksumSize || !entry.starts_with(heading)) return std::nullopt;
    std::string value = entry.substr(heading.size(), entry.size() - heading.size() - checksumSize);
    if (!entry.ends_with(checksumOf(value))) return std::nullopt;

    std::error_code ignored;
    fs::last_write_time(path, fs::file_time_type::clock::now(), ignored);
    return value;
}

void DiskCache::store(std::string_view key, std::string_view value) const {
    const std::string entry = concat(headingOf(key), value, checksumOf(value));
    if (directory_.empty() || entry.size() > capacity_) return;
    std::error_code ignored;
    fs::create_directories(directory_, ignored);
    replaceFile(directory_ / nameOf(key), entry);
    trim(directory_, capacity_);
}

}  // namespace kiln::cuda
