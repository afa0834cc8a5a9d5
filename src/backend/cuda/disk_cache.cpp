#include "backend/cuda/disk_cache.hpp"

#include <fcntl.h>
#include <sys/stat.h>
#include <unistd.h>

#include <algorithm>
#include <cstdio>
#include <cstdlib>
#include <functional>
#include <iomanip>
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

/// The GPU runs what is found here, so nobody else may have been able to write it.
bool isTrusted(const struct stat& file) {
    return file.st_uid == geteuid() && (file.st_mode & (S_IWGRP | S_IWOTH)) == 0;
}

bool isTrustedDirectory(const fs::path& path) {
    struct stat directory {};
    return stat(path.c_str(), &directory) == 0 && isTrusted(directory);
}

/// Empty if the file cannot be read, is not trusted or has more than `mostBytes`. It is the open file that is
/// checked, since others may be able to rename a directory above it.
std::string readFile(const fs::path& path, std::uintmax_t mostBytes) {
    const int file = open(path.c_str(), O_RDONLY | O_CLOEXEC | O_NOFOLLOW | O_NONBLOCK);
    if (file < 0) return {};
    std::string bytes;
    struct stat status {};
    if (fstat(file, &status) == 0 && isTrusted(status) && std::cmp_less_equal(status.st_size, mostBytes)) {
        bytes.resize(status.st_size);
        bytes.resize(std::max<ssize_t>(read(file, bytes.data(), bytes.size()), 0));
    }
    close(file);
    return bytes;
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
    if (!isTrustedDirectory(directory_)) return std::nullopt;
    const fs::path path = directory_ / nameOf(key);
    const std::string entry = readFile(path, capacity_);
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
    // The umask may leave a new directory open to the group.
    if (fs::create_directories(directory_, ignored))
        fs::permissions(directory_, fs::perms::owner_all, ignored);
    if (!isTrustedDirectory(directory_)) return;
    replaceFile(directory_ / nameOf(key), entry);
    // Trimming lists the whole directory. So a store does it by lot, about once for each 64th of the
    // capacity.
    if (hashOf(entry) % capacity_ < 64 * entry.size()) trim(directory_, capacity_);
}

}  // namespace kiln::cuda
