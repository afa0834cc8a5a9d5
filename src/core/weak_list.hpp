#pragma once

#include <algorithm>
#include <memory>
#include <vector>

namespace kiln::core {

/// Remembers objects without keeping them alive, in memory proportional to the living.
template <class T>
class WeakList {
public:
    void add(const std::shared_ptr<T>& item) {
        if (items_.size() >= pruneAt_) {
            removeIf([](const T&) { return false; });
        }
        items_.push_back(item);
    }

    /// Also forgets the dead.
    template <class Predicate>
    void removeIf(Predicate isStale) {
        std::erase_if(items_, [&](const std::weak_ptr<T>& item) {
            const std::shared_ptr<T> alive = item.lock();
            return !alive || isStale(*alive);
        });
        pruneAt_ = 2 * items_.size() + 16;
    }

    /// Oldest first.
    const std::vector<std::weak_ptr<T>>& items() const { return items_; }

private:
    std::vector<std::weak_ptr<T>> items_;
    std::size_t pruneAt_ = 16;
};

}  // namespace kiln::core
