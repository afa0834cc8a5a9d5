// Regular files, read and written by position. Every failure names the file and the cause.
#pragma once

#include <sys/stat.h>

#include <cstddef>
#include <cstdint>
#include <filesystem>
#include <functional>
#include <string>

#include "core/error.hpp"

namespace kiln::ops {

class File {
public:
    using Offset = std::int64_t;

    static File toRead(const std::string& name);
    /// Creates the file if there is none, and waits until no other thread or process has it open this way.
    static File toUpdate(const std::string& name);
    /// Has `fill` write a new file, which takes the place of `name` only once it is whole and on the disk. A
    /// symbolic link is followed, and an earlier file passes on its permissions.
    static void replace(const std::string& name, const std::function<void(File&)>& fill);

    File(File&& other) noexcept;
    ~File();

    struct stat status() const;
    Offset size() const { return status().st_size; }

    void read(Offset offset, void* data, std::size_t bytes) const;
    void write(Offset offset, const void* data, std::size_t bytes);
    void truncate(Offset size);
    /// Waits until what has been written is on the disk. Some file systems report a full one only now.
    void flush();

    /// Throws for what the file holds, or is.
    template <class... Parts>
    [[noreturn]] void refuse(const Parts&... parts) const {
        refuseAs(core::Status::argument, parts...);
    }
    template <class... Parts>
    [[noreturn]] void refuseAs(core::Status status, const Parts&... parts) const {
        core::fail(status, '"', name_, "\" ", parts...);
    }

private:
    /// Messages give `name`, which is the one that the user knows.
    File(std::string name, const std::filesystem::path& path, int flags, mode_t mode = 0666);

    bool isStillAtItsName() const;
    void takePermissionsOf(const File& other);
    /// Throws with `errno` as the cause, if a system call has returned a failure.
    void check(Offset result, const char* action, core::Status status = core::Status::runtime) const;

    std::string name_;
    int descriptor_ = -1;
};

}  // namespace kiln::ops
