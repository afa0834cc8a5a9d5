#include "progress.hpp"

#include <unistd.h>

#include <algorithm>
#include <cstdio>

namespace regress {
namespace {

constexpr std::size_t fewestBytes = 16'000'000;
constexpr const char* clearLine = "\r\x1b[K";

}  // namespace

Progress::Progress(const char* activity, std::size_t totalBytes, bool isShown)
    : activity_(activity),
      totalBytes_(totalBytes),
      isShown_(isShown),
      isTerminal_(isatty(STDERR_FILENO) != 0) {}

Progress::~Progress() {
    if (lastShown_ && isTerminal_) std::fputs(clearLine, stderr);
}

void Progress::show(std::size_t doneBytes) {
    if (!isShown_ || std::max(doneBytes, totalBytes_) < fewestBytes) return;
    const auto now = std::chrono::steady_clock::now();
    if (lastShown_ && now - *lastShown_ < std::chrono::milliseconds(isTerminal_ ? 100 : 2000)) return;
    lastShown_ = now;

    std::fprintf(stderr, "%s%s: %zu", isTerminal_ ? clearLine : "", activity_, doneBytes / 1'000'000);
    if (totalBytes_ >= doneBytes) {
        std::fprintf(stderr, " of %zu MB, %zu%%", totalBytes_ / 1'000'000, 100 * doneBytes / totalBytes_);
    } else {
        std::fputs(" MB", stderr);
    }
    if (!isTerminal_) std::fputc('\n', stderr);
}

}  // namespace regress
