// Keeps the plans of a backend's latest Fourier transforms.
#pragma once

#include <algorithm>
#include <cstddef>
#include <list>
#include <utility>

namespace kiln::core {

/// Holds a limited number of plans, and drops the one that has gone unused for longest. Has no lock.
template <class Key, class Plan>
class PlanCache {
public:
    /// At least 1.
    void setCapacity(std::size_t capacity) {
        capacity_ = capacity;
        while (newestFirst_.size() > capacity_) newestFirst_.pop_back();
    }

    /// The reference holds until the next call.
    template <class Make>
    Plan& get(const Key& key, Make make) {
        const auto found = std::ranges::find(newestFirst_, key, &Entry::first);
        if (found != newestFirst_.end()) {
            newestFirst_.splice(newestFirst_.begin(), newestFirst_, found);
        } else {
            if (newestFirst_.size() == capacity_) newestFirst_.pop_back();
            newestFirst_.emplace_front(key, make());
        }
        return newestFirst_.front().second;
    }

private:
    using Entry = std::pair<Key, Plan>;

    std::size_t capacity_ = 16;
    std::list<Entry> newestFirst_;
};

}  // namespace kiln::core
