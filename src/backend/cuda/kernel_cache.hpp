#pragma once

#include <algorithm>
#include <cstdint>
#include <mutex>
#include <optional>
#include <unordered_map>

namespace kiln::cuda {

/// Keeps the values that were used last. Thread-safe. Values are handles, so one that is dropped here stays
/// valid for those who have it.
template <class Key, class Value, class Hash = std::hash<Key>>
class KernelCache {
public:
    /// At least 1.
    explicit KernelCache(std::size_t capacity) : capacity_(capacity) {}

    std::optional<Value> find(const Key& key) {
        const std::scoped_lock lock(mutex_);
        const auto found = entries_.find(key);
        if (found == entries_.end()) return std::nullopt;
        found->second.lastUse = ++uses_;
        return found->second.value;
    }

    void add(const Key& key, const Value& value) {
        typename Entries::node_type dropped;  // Unloading waits for the device, and so comes after the lock.
        const std::scoped_lock lock(mutex_);
        entries_.try_emplace(key, Entry{value, ++uses_});
        if (entries_.size() <= capacity_) return;
        // The search costs far less than loading the new value did.
        dropped = entries_.extract(
            std::ranges::min_element(entries_, {}, [](const auto& entry) { return entry.second.lastUse; }));
    }

    /// Holds no lock during `make`.
    template <class Make>
    Value get(const Key& key, const Make& make) {
        if (std::optional<Value> found = find(key)) return *std::move(found);
        Value made = make();
        add(key, made);
        return made;
    }

private:
    struct Entry {
        Value value;
        std::uint64_t lastUse;
    };
    using Entries = std::unordered_map<Key, Entry, Hash>;

    std::size_t capacity_;
    std::mutex mutex_;
    Entries entries_;
    std::uint64_t uses_ = 0;
};

}  // namespace kiln::cuda
