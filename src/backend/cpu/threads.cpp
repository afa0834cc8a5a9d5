// The only file that calls oneTBB. ThreadSanitizer cannot see inside that library, so this file is not
// instrumented either, and tells the sanitizer where tasks begin and end.
#include "backend/cpu/threads.hpp"

#include <tbb/blocked_range.h>
#include <tbb/info.h>
#include <tbb/parallel_for.h>
#include <tbb/parallel_invoke.h>
#include <tbb/task_arena.h>

#include <algorithm>

#include "core/environment.hpp"
#include "core/fork.hpp"

// Null unless the program runs under ThreadSanitizer.
extern "C" [[gnu::weak]] void __tsan_acquire(void* address);
extern "C" [[gnu::weak]] void __tsan_release(void* address);

namespace kiln::cpu {
namespace {

/// While it exists, shows that the tasks follow what their parent did before, and precede what it does next.
/// Fork and join have an address each: with one, a task would seem to follow the siblings that had ended.
class TaskOrder {
public:
    TaskOrder() { release(fork_); }
    TaskOrder(const TaskOrder&) = delete;
    TaskOrder& operator=(const TaskOrder&) = delete;
    ~TaskOrder() { acquire(join_); }

    template <class Task, class... Arguments>
    void run(const Task& task, Arguments... arguments) {
        acquire(fork_);
        try {
            task(arguments...);
        } catch (...) {
            release(join_);
            throw;
        }
        release(join_);
    }

private:
    static void acquire(char& point) {
        if (__tsan_acquire != nullptr) __tsan_acquire(&point);
    }
    static void release(char& point) {
        if (__tsan_release != nullptr) __tsan_release(&point);
    }

    char fork_ = 0;
    char join_ = 0;
};

int readThreadCount() {
    const int cores = tbb::info::default_concurrency();
    return std::min(core::environmentCount("KILN_NUM_THREADS").value_or(cores), cores);
}

tbb::task_arena& arena() {
    // Never destroyed: the destructors of users' statics may still run work.
    static auto* const threads = new tbb::task_arena(threadCount());
    return *threads;
}

}  // namespace

int threadCount() {
    static const int count = readThreadCount();
    // The threads of oneTBB and FFTW stay with the parent.
    return core::isForked() ? 1 : count;
}

void shareOut(core::Index count, core::Index grain,
              const std::function<void(core::Index, core::Index)>& run) {
    using Range = tbb::blocked_range<core::Index>;
    TaskOrder order;
    const auto runPart = [&](const Range& part) { order.run(run, part.begin(), part.end()); };
    arena().execute([&] { tbb::parallel_for(Range(0, count, grain), runPart); });
}

void runSideBySide(const std::function<void()>& first, const std::function<void()>& second) {
    TaskOrder order;
    // The calling thread takes oneTBB's last argument.
    arena().execute([&] { tbb::parallel_invoke([&] { order.run(second); }, [&] { order.run(first); }); });
}

}  // namespace kiln::cpu
