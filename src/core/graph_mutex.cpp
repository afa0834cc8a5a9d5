#include "core/graph_mutex.hpp"

#include <utility>

namespace kiln::core {

void GraphMutex::lock() {
    mutex_.lock();
    holder_.store(std::this_thread::get_id(), std::memory_order_relaxed);
}

void GraphMutex::unlock() {
    holder_.store({}, std::memory_order_relaxed);
    if (postponed_.empty()) return mutex_.unlock();
    const auto actions = std::exchange(postponed_, {});
    mutex_.unlock();
    for (const auto& action : actions) action();
}

void GraphMutex::whenReleased(std::function<void()> action) {
    if (holder_.load(std::memory_order_relaxed) != std::this_thread::get_id()) return action();
    postponed_.push_back(std::move(action));
}

GraphMutex& graphMutex() {
    static auto* const mutex = new GraphMutex;  // outlives arrays in statics
    return *mutex;
}

}  // namespace kiln::core
