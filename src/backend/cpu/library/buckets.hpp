// The first step of a sample sort.
#pragma once

#include <algorithm>
#include <array>
#include <bit>
#include <cstdint>
#include <limits>
#include <memory>
#include <random>
#include <utility>
#include <vector>

#include "backend/cpu/parallel.hpp"

namespace kiln::cpu {

/// Shares out unsigned keys so that each bucket's are below the next one's, and the buckets are of like size.
class Buckets {
public:
    using Index = core::Index;

    static constexpr int maxCount = 256;

    /// `count` is rounded down to a power of two.
    template <class KeyAt>
    Buckets(Index length, int count, const KeyAt& keyAt)
        : length_(length),
          count_(static_cast<int>(std::bit_floor(static_cast<unsigned>(count)))),
          bucketOf_(std::make_unique_for_overwrite<std::uint8_t[]>(core::roundUp(length, keysOfGroup))),
          slots_(core::ceilDiv(length, keysOfChunk)) {
        const auto tree = searchTree(chooseFloors(keyAt));
        forEachBatch([&](Index chunk, Index first, int size) {
            classify(tree, keysFrom(keyAt, first, size), &bucketOf_[first], size, slots_[chunk]);
        });
        Index next = 0;
        for (int bucket = 0; bucket < count_; ++bucket) {
            for (PerBucket& slots : slots_) next += std::exchange(slots[bucket], next);
        }
        for (int bucket = 0; bucket < count_; ++bucket) starts_[bucket] = slots_[0][bucket];
        starts_[count_] = length;
    }

    int count() const { return count_; }
    /// The first slot of a bucket, or the end of the last.
    Index start(Index bucket) const { return starts_[bucket]; }

    /// Calls `place(key, from, to)` once for each key, from several threads. The keys of a bucket stay in
    /// order.
    template <class KeyAt, class Place>
    void deal(const KeyAt& keyAt, const Place& place) {
        forEachBatch([&](Index chunk, Index first, int size) {
            const Place own = place;
            const auto keys = keysFrom(keyAt, first, size);
            const std::uint8_t* buckets = &bucketOf_[first];
            PerBucket& next = slots_[chunk];
            for (int i = 0; i < size; ++i) own(keys[i], first + i, next[buckets[i]]++);
        });
    }

private:
    static constexpr Index keysOfChunk = 1 << 15;
    static constexpr int keysOfBatch = 256;
    static constexpr int keysOfGroup = 8;
    static constexpr int samplesOfBucket = 16;

    using PerBucket = std::array<Index, maxCount>;
    template <class T>
    using Batch = std::array<T, keysOfBatch>;

    /// The least key that each bucket takes.
    template <class KeyAt, class Key = std::invoke_result_t<KeyAt, Index>>
    std::array<Key, maxCount> chooseFloors(const KeyAt& keyAt) const {
        std::vector<Key> sample(count_ * samplesOfBucket);
        std::mt19937_64 engine;
        for (Key& key : sample) key = keyAt(static_cast<Index>(engine() % length_));
        std::sort(sample.begin(), sample.end());
        std::array<Key, maxCount> floors{};
        for (int bucket = 1; bucket < count_; ++bucket) {
            const Key key = sample[bucket * samplesOfBucket];
            // A very common key gets a bucket to itself, which then needs no sorting.
            const bool repeats = key <= floors[bucket - 1] && key < std::numeric_limits<Key>::max();
            floors[bucket] = repeats ? key + 1 : key;
        }
        return floors;
    }

    /// The root is node 1, and the children of node n are 2n and 2n + 1.
    template <class Floors>
    Floors searchTree(const Floors& floors) const {
        Floors tree{};
        for (int width = 1; width < count_; width *= 2) {
            for (int i = 0; i < width; ++i) tree[width + i] = floors[(2 * i + 1) * count_ / (2 * width)];
        }
        return tree;
    }

    template <class KeyAt, class Key = std::invoke_result_t<KeyAt, Index>>
    static Batch<Key> keysFrom(const KeyAt keyAt, Index first, int size) {
        Batch<Key> keys{};
        for (int i = 0; i < size; ++i) keys[i] = keyAt(first + i);
        return keys;
    }

    /// Notes the buckets of some keys, and counts them.
    template <class Key>
    void classify(const std::array<Key, maxCount>& tree, const Batch<Key>& keys, std::uint8_t* buckets,
                  int size, PerBucket& counts) const {
        const std::size_t leaves = count_;
        // Each step of a search waits for the last, so a group of them run side by side.
        for (int first = 0; first < size; first += keysOfGroup) {
            std::array<std::size_t, keysOfGroup> nodes;
            nodes.fill(1);
            for (std::size_t width = 1; width < leaves; width *= 2) {
                for (int i = 0; i < keysOfGroup; ++i)
                    nodes[i] = 2 * nodes[i] + (tree[nodes[i]] <= keys[first + i]);
            }
            for (int i = 0; i < keysOfGroup; ++i)
                buckets[first + i] = static_cast<std::uint8_t>(nodes[i] - leaves);
        }
        for (int i = 0; i < size; ++i) ++counts[buckets[i]];
    }

    /// The batches of a chunk follow each other on one thread.
    template <class Run>
    void forEachBatch(const Run& run) const {
        parallelFor(std::ssize(slots_), 1, [&](Index firstChunk, Index lastChunk) {
            const Index end = std::min(lastChunk * keysOfChunk, length_);
            for (Index first = firstChunk * keysOfChunk; first < end; first += keysOfBatch)
                run(first / keysOfChunk, first, static_cast<int>(std::min<Index>(keysOfBatch, end - first)));
        });
    }

    Index length_;
    int count_;
    std::unique_ptr<std::uint8_t[]> bucketOf_;
    /// For each chunk of the keys, where its next one in each bucket goes.
    std::vector<PerBucket> slots_;
    std::array<Index, maxCount + 1> starts_{};
};

}  // namespace kiln::cpu
