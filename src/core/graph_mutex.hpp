#pragma once

#include <atomic>
#include <functional>
#include <mutex>
#include <thread>
#include <vector>

namespace kiln::core {

/// Guards what can change in nodes and buffers. Nothing is compiled or run while it is held.
class GraphMutex {
public:
    void lock();
    void unlock();

    /// Calls `action`, which must not throw, now or as soon as this thread lets go of the mutex. A buffer can
    /// die under the mutex, and the user's manager that it goes back to may call Kiln.
    void whenReleased(std::function<void()> action);

private:
    std::mutex mutex_;
    std::atomic<std::thread::id> holder_;
    std::vector<std::function<void()>> postponed_;
};

GraphMutex& graphMutex();

}  // namespace kiln::core
