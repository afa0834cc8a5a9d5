// A line on standard error that says how far a long job has come.
#pragma once

#include <chrono>
#include <cstddef>

namespace regress {

/// Of one pass over the data. A terminal's line is rewritten and finally cleared; a log gets a line now and
/// then.
class Progress {
public:
    /// A total of 0 is unknown.
    Progress(const char* activity, std::size_t total, const char* unit, bool isShown);
    Progress(const Progress&) = delete;
    Progress& operator=(const Progress&) = delete;
    ~Progress();

    /// A small job that ends soon shows nothing.
    void show(std::size_t done);

private:
    const char* activity_;
    std::size_t total_;
    const char* unit_;
    bool isShown_;
    bool isTerminal_;
    bool hasPrinted_ = false;
    std::chrono::steady_clock::time_point lastTime_ = std::chrono::steady_clock::now();
};

}  // namespace regress
