#include "progress.hpp"

#include <unistd.h>

#include <cstdio>

namespace regress {
namespace {

constexpr std::size_t million = 1'000'000;
constexpr const char* clearLine = "\r\x1b[K";

}  // namespace

Progress::Progress(const char* activity, std::size_t total, const char* unit, bool isShown)
    : activity_(activity),
      total_(total),
      unit_(unit),
      isShown_(isShown),
      isTerminal_(isatty(STDERR_FILENO) != 0) {}

Progress::~Progress() {
    if (hasPrinted_ && isTerminal_) std::fputs(clearLine, stderr);
}

void Progress::show(std::size_t done) {
    const auto now = std::chrono::steady_clock::now();
    const bool isDue = done == total_
                           ? hasPrinted_ || total_ >= 16 * million
                           : now - lastTime_ >= std::chrono::milliseconds(isTerminal_ ? 200 : 2000);
    if (!isShown_ || !isDue) return;
    lastTime_ = now;
    hasPrinted_ = true;

    const auto millions = [](std::size_t count) { return static_cast<double>(count) / million; };
    std::fprintf(stderr, "%s%s: %.1f", isTerminal_ ? clearLine : "", activity_, millions(done));
    if (total_ > 0) {
        std::fprintf(stderr, " of %.1f million %s, %zu%%", millions(total_), unit_, 100 * done / total_);
    } else {
        std::fprintf(stderr, " million %s", unit_);
    }
    if (!isTerminal_) std::fputc('\n', stderr);
}

}  // namespace regress
