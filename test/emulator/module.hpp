#pragma once

#include <cstddef>
#include <filesystem>
#include <span>
#include <string>
#include <string_view>

#include "emulator/device/thread.hpp"

namespace kiln::emulator {

/// A new name, in a directory that lasts as long as the process.
std::filesystem::path temporaryPath();

/// What the emulated NVRTC gives as a cubin or as PTX.
std::string imageOf(std::string_view target, std::string_view sharedObject);

/// A loaded image.
class Module {
public:
    explicit Module(const void* image);
    Module(const Module&) = delete;
    Module& operator=(const Module&) = delete;
    ~Module();

    const std::string& target() const { return target_; }
    std::span<const Entry> entries() const { return entries_; }
    /// That of the blocks which this host thread runs.
    std::span<std::byte> staticShared() const;

private:
    std::string target_;
    /// A sanitizer's report takes its line numbers from the file.
    std::filesystem::path file_ = temporaryPath();
    void* handle_;
    std::span<const Entry> entries_;
};

}  // namespace kiln::emulator
