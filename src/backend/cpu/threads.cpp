#include "backend/cpu/threads.hpp"

#include <tbb/info.h>

#include <algorithm>
#include <charconv>
#include <cstdlib>
#include <string_view>

#include "core/error.hpp"

namespace kiln::cpu {
namespace {

int readThreadCount() {
    const int cores = tbb::info::default_concurrency();
    const char* variable = std::getenv("KILN_NUM_THREADS");  // NOLINT(concurrency-mt-unsafe): only read
    if (variable == nullptr || *variable == '\0') return cores;

    const std::string_view text = variable;
    const char* end = text.data() + text.size();
    int limit = 0;
    if (std::from_chars(text.data(), end, limit).ptr != end || limit < 1) {
        core::fail(core::Status::argument, "KILN_NUM_THREADS is '", text,
                   "', but must be a positive whole number");
    }
    return std::min(limit, cores);
}

}  // namespace

int threadCount() {
    static const int count = readThreadCount();
    return count;
}

tbb::task_arena& arena() {
    // Never destroyed: the destructors of users' statics may still run work.
    static auto* const threads = new tbb::task_arena(threadCount());
    return *threads;
}

}  // namespace kiln::cpu
