#include "timeline.hpp"

#include <algorithm>

#include "core/error.hpp"

namespace kiln::oracle {
namespace {

void advance(Clock& clock, const Clock& to) {
    for (const auto& [stream, calls] : to) clock[stream] = std::max(clock[stream], calls);
}

bool covers(Clock& clock, const Clock& point) {
    return std::ranges::all_of(point, [&](const auto& each) { return clock[each.first] >= each.second; });
}

}  // namespace

int Timeline::addStream() {
    const std::scoped_lock lock(mutex_);
    return streams_.try_emplace(static_cast<int>(streams_.size())).first->first;
}

void Timeline::addBlock(const void* block, std::size_t bytes) {
    const std::scoped_lock lock(mutex_);
    blocks_[static_cast<const std::byte*>(block)] = {bytes};
}

void Timeline::removeBlock(const void* block) {
    const std::scoped_lock lock(mutex_);
    blocks_.erase(static_cast<const std::byte*>(block));
    for (auto& [stream, clock] : streams_) host_[stream] = clock[stream];
}

void Timeline::tick(int stream) {
    const std::scoped_lock lock(mutex_);
    advance(streams_[stream], host_);
    ++streams_[stream][stream];
}

void Timeline::access(int stream, const void* address, bool writes) {
    const std::scoped_lock lock(mutex_);
    const auto* place = static_cast<const std::byte*>(address);
    const auto above = blocks_.upper_bound(place);
    if (above == blocks_.begin()) return;
    auto& [start, block] = *std::prev(above);
    if (place >= start + block.bytes) return;

    Clock& clock = streams_[stream];
    if (!covers(clock, writes ? block.uses : block.writes))
        core::fail(core::Status::internal, "streams race: a ", writes ? "write" : "read", " is out of order");
    block.uses[stream] = clock[stream];
    if (writes) block.writes[stream] = clock[stream];
}

Clock Timeline::now(int stream) {
    const std::scoped_lock lock(mutex_);
    return streams_[stream];
}

void Timeline::holdUp(int stream, const Clock& point) {
    const std::scoped_lock lock(mutex_);
    advance(streams_[stream], point);
}

void Timeline::hostWaits(const Clock& point) {
    const std::scoped_lock lock(mutex_);
    advance(host_, point);
}

bool Timeline::isDone(const Clock& point) {
    const std::scoped_lock lock(mutex_);
    return covers(host_, point);
}

long Timeline::unfinished() {
    const std::scoped_lock lock(mutex_);
    long calls = 0;
    for (auto& [stream, clock] : streams_) calls += clock[stream] - host_[stream];
    return calls;
}

}  // namespace kiln::oracle
