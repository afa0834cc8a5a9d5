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
          bucketOf_(std::make_unique_for_overwrite<std::uint8_t[]>(length)),
          slots_(core::ceilDiv(length, keysOfChunk)) {
        const auto floors = chooseFloors(keyAt);
        forEachChunk([&](Index chunk, Index first, Index last) {
            slots_[chunk] = classify(floors, keyAt, first, last);
        });
        Index next = 0;
        for (int bucket = 0; bucket < count_; ++bucket) {
            for (PerBucket& slots : slots_) next += std::exchange(slots[bucket], next);
        }
    }

    int count() const { return count_; }
    /// The first slot of a bucket, or the end of the last.
    Index start(Index bucket) const { return bucket == count_ ? length_ : slots_[0][bucket]; }

    /// Calls `place(from, to)` for each key, from several threads. The keys of a bucket stay in order.
    template <class Place>
    void deal(const Place& place) const {
        forEachChunk([&](Index chunk, Index first, Index last) {
            const Place own = place;
            const std::uint8_t* bucketOf = bucketOf_.get();
            PerBucket next = slots_[chunk];
            for (Index at = first; at < last; ++at) own(at, next[bucketOf[at]]++);
        });
    }

private:
    using PerBucket = std::array<Index, maxCount>;

    static constexpr Index keysOfChunk = 1 << 15;
    static constexpr int samplesOfBucket = 16;
    /// So many searches run side by side, since each step of one waits for the last.
    static constexpr int searches = 8;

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

    /// Notes the buckets of some keys, and returns how many each has got.
    template <class Floors, class KeyAt>
    PerBucket classify(const Floors& floors, const KeyAt keyAt, Index first, Index last) {
        PerBucket counts{};
        std::uint8_t* bucketOf = bucketOf_.get();
        for (Index at = first; at < last; at += searches) {
            std::array<typename Floors::value_type, searches> keys;
            std::array<std::size_t, searches> buckets{};
            for (int i = 0; i < searches; ++i) keys[i] = keyAt(std::min(at + i, last - 1));
            for (std::size_t step = count_ / 2; step > 0; step /= 2) {
                for (int i = 0; i < searches; ++i)
                    buckets[i] += step & -std::size_t{floors[buckets[i] + step] <= keys[i]};
            }
            for (int i = 0; i < searches && at + i < last; ++i) {
                bucketOf[at + i] = static_cast<std::uint8_t>(buckets[i]);
                ++counts[buckets[i]];
            }
        }
        return counts;
    }

    template <class Run>
    void forEachChunk(const Run& run) const {
        parallelFor(std::ssize(slots_), 1, [&](Index first, Index last) {
            for (Index chunk = first; chunk < last; ++chunk)
                run(chunk, chunk * keysOfChunk, std::min((chunk + 1) * keysOfChunk, length_));
        });
    }

    Index length_;
    int count_;
    std::unique_ptr<std::uint8_t[]> bucketOf_;
    /// For each chunk of the keys, where its first one in each bucket goes.
    std::vector<PerBucket> slots_;
};

}  // namespace kiln::cpu
