#include "ops/file.hpp"

#include <fcntl.h>
#include <linux/limits.h>
#include <sys/file.h>
#include <sys/xattr.h>
#include <unistd.h>

#include <cerrno>
#include <cstdio>
#include <optional>
#include <random>
#include <system_error>
#include <tuple>
#include <utility>
#include <vector>

namespace kiln::ops {
namespace {

namespace fs = std::filesystem;
using core::Status;

template <class Call>
auto despiteSignals(const Call& call) {
    auto result = call();
    while (result < 0 && errno == EINTR) result = call();
    return result;
}

/// Unlike `canonical`, also follows a link to a file that does not exist yet.
fs::path followLinks(fs::path path) {
    constexpr int maxLinks = 40;  // as Linux has it; opening what is left reports the loop
    for (int links = 0; links < maxLinks; ++links) {
        std::error_code noLink;
        const fs::path target = fs::read_symlink(path, noLink);
        if (noLink) break;
        path = path.parent_path() / target;
    }
    return path;
}

fs::path temporaryBeside(const fs::path& path) {
    std::random_device entropy;
    return path.parent_path() / core::concat(".kiln-", std::hex, entropy(), entropy(), ".tmp");
}

}  // namespace

File::File(std::string name, const fs::path& path, int flags, mode_t mode) : name_(std::move(name)) {
    // Without O_NONBLOCK, a pipe would wait for its other end before it could be refused.
    descriptor_ =
        despiteSignals([&] { return open(path.c_str(), flags | O_CLOEXEC | O_NONBLOCK | O_NOCTTY, mode); });
    check(descriptor_, (flags & O_EXCL) != 0 ? "create a file in the folder of" : "open", Status::argument);
    struct stat opened {};
    if (fstat(descriptor_, &opened) == 0 && S_ISREG(opened.st_mode)) return;
    close(descriptor_);
    refuse("is not a regular file");
}

File::File(File&& other) noexcept
    : name_(std::move(other.name_)), descriptor_(std::exchange(other.descriptor_, -1)) {}

File::~File() {
    if (descriptor_ >= 0) close(descriptor_);
}

File File::toRead(const std::string& name) { return {name, name, O_RDONLY}; }

File File::toUpdate(const std::string& name) {
    while (true) {
        File file(name, name, O_RDWR | O_CREAT);
        // Where the file system has no locks, a single writer is still served.
        despiteSignals([&] { return flock(file.descriptor_, LOCK_EX); });
        if (file.isStillAtItsName()) return file;
    }
}

void File::replace(const std::string& name, const std::function<void(File&)>& fill) {
    const fs::path target = followLinks(name);
    // Renaming would also replace a read-only file, or a device.
    std::optional<File> earlier;
    if (access(name.c_str(), F_OK) == 0 || errno != ENOENT || name.empty())
        earlier.emplace(File(name, name, O_WRONLY));

    const fs::path temporary = temporaryBeside(target);
    File file(name, temporary, O_WRONLY | O_CREAT | O_EXCL, earlier ? 0600 : 0666);
    try {
        if (earlier) file.takePermissionsOf(*earlier);
        fill(file);
        file.flush();
        file.check(std::rename(temporary.c_str(), target.c_str()), "replace");
    } catch (...) {
        unlink(temporary.c_str());
        throw;
    }
}

struct stat File::status() const {
    struct stat result {};
    check(fstat(descriptor_, &result), "examine");
    return result;
}

void File::read(Offset offset, void* data, std::size_t bytes) const {
    for (std::size_t done = 0; done < bytes;) {
        const Offset count = despiteSignals([&] {
            return pread(descriptor_, static_cast<std::byte*>(data) + done, bytes - done, offset + done);
        });
        check(count, "read");
        if (count == 0) refuse("is cut short: it ends at byte ", offset + done);
        done += count;
    }
}

void File::write(Offset offset, const void* data, std::size_t bytes) {
    for (std::size_t done = 0; done < bytes;) {
        const Offset count = despiteSignals([&] {
            return pwrite(descriptor_, static_cast<const std::byte*>(data) + done, bytes - done,
                          offset + done);
        });
        check(count, "write");
        done += count;
    }
}

void File::truncate(Offset size) {
    check(despiteSignals([&] { return ftruncate(descriptor_, size); }), "write");
}

void File::flush() {
    check(despiteSignals([&] { return fdatasync(descriptor_); }), "write");
}

bool File::isStillAtItsName() const {
    const struct stat opened = status();
    struct stat named {};
    return stat(name_.c_str(), &named) == 0 && named.st_dev == opened.st_dev && named.st_ino == opened.st_ino;
}

// Not every user may give a file away, nor does every file system keep all this, so none of it must succeed.
void File::takePermissionsOf(const File& other) {
    const struct stat model = other.status();
    if (fchown(descriptor_, model.st_uid, model.st_gid) != 0)
        std::ignore = fchown(descriptor_, static_cast<uid_t>(-1), model.st_gid);
    fchmod(descriptor_, model.st_mode & ALLPERMS);

    const char* const accessList = "system.posix_acl_access";
    std::vector<std::byte> entries(XATTR_SIZE_MAX);
    const Offset bytes = fgetxattr(other.descriptor_, accessList, entries.data(), entries.size());
    bytes > 0 ? fsetxattr(descriptor_, accessList, entries.data(), bytes, 0)
              : fremovexattr(descriptor_, accessList);
}

void File::check(Offset result, const char* action, Status status) const {
    if (result >= 0) return;
    const std::string cause = std::generic_category().message(errno);
    core::fail(status, "cannot ", action, " \"", name_, "\": ", cause);
}

}  // namespace kiln::ops
