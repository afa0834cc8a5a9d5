// Keeps the plans of a backend's latest Fourier transforms.
#pragma once

#include <algorithm>
#include <cstddef>
#include <list>
#include <utility>

namespace kiln::core {

/// Holds at most `capacity` plans, and drops the one that has gone unused for longest. Has no lock.
template <class Key, class Plan>
class PlanCache {
public:
    static constexpr std::size_t capacity = 16;

    /// The reference holds until the next call.
    template <class Make>
    Plan& get(const Key& key, Make make) {
        const auto found = std::ranges::find(newestFirst_, key, &Entry::first);
        if (found != newestFirst_.end()) {
            newestFirst_.splice(newestFirst_.begin(), newestFirst_, found);
        } else {
            if (newestFirst_.size() == capacity) newestFirst_.pop_back();
            newestFirst_.emplace_front(key, make());
        }
        return newestFirst_.front().second;
    }

private:
    using Entry = std::pair<Key, Plan>;

    std::list<Entry> newestFirst_;
};

}  // namespace kiln::core
