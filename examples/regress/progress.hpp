// A line on standard error that says how far a long job has come.
#pragma once

#include <chrono>
#include <cstddef>
#include <optional>

namespace regress {

/// Of one pass over the data. A terminal's line is rewritten and finally cleared; a log gets a line now and
/// then.
class Progress {
public:
    /// A total of 0 is unknown. Little data take too short a time to show anything.
    Progress(const char* activity, std::size_t totalBytes, bool isShown);
    Progress(const Progress&) = delete;
    Progress& operator=(const Progress&) = delete;
    ~Progress();

    void show(std::size_t doneBytes);

private:
    const char* activity_;
    std::size_t totalBytes_;
    bool isShown_;
    bool isTerminal_;
    std::optional<std::chrono::steady_clock::time_point> lastShown_;
};

}  // namespace regress
