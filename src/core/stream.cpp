#include "core/stream.hpp"

#include <algorithm>
#include <list>
#include <utility>

namespace kiln::core {
namespace {

/// Where a thread stands on one device.
struct Place {
    explicit Place(const Streams* itsStreams) : streams(itsStreams) {}
    Place(const Place&) = delete;
    Place& operator=(const Place&) = delete;
    ~Place() {
        if (stint) stint->abandon();
    }

    void endStint() {
        if (stint) std::exchange(stint, nullptr)->end();
    }

    const Streams* streams;
    std::vector<std::shared_ptr<Stream>> entered;
    /// Null until it has work.
    std::shared_ptr<Stint> stint;
};

Place& placeOn(const Streams* streams) {
    // A pointer, since the destructors of users' thread-local and static arrays may come after any of ours.
    thread_local std::list<Place>* places = nullptr;
    if (places == nullptr) {
        thread_local const struct Cleaner {
            ~Cleaner() { delete std::exchange(places, nullptr); }
        } cleaner;
        places = new std::list<Place>;
    }
    const auto known = std::ranges::find(*places, streams, &Place::streams);
    return known != places->end() ? *known : places->emplace_back(streams);
}

}  // namespace

std::shared_ptr<const Marker> Stream::mark() const {
    const std::shared_lock lock(mutex_);
    return queue_ ? queue_->mark() : nullptr;
}

void Stream::wait() const {
    const std::shared_lock lock(mutex_);
    if (queue_) queue_->wait();
}

void Stream::close() {
    const std::scoped_lock lock(mutex_);
    queue_.reset();
    isClosed_ = true;
}

bool Stint::isDone() const {
    if (stream_->isClosed() || (state_ == State::marked && end_->isDone())) state_ = State::done;
    return state_ == State::done;
}

std::shared_ptr<const Marker> Stint::marker() const {
    const State state = state_;
    if (state == State::done) return nullptr;
    return state == State::marked ? end_ : stream_->mark();
}

void Stint::holdUp(const Stream& stream) const {
    if (isOn(stream)) return;
    if (const auto point = marker()) stream.queue().waitFor(*point);
}

void Stint::wait() const {
    if (const auto point = marker()) point->wait();
}

StintPtr Stint::bounded(const StintPtr& stint) {
    if (stint->state_ >= State::marked) return stint;
    const auto soFar = std::make_shared<Stint>(stint->stream_);
    soFar->end();
    return soFar;
}

void Stint::end() {
    abandon();  // in case marking fails
    end_ = stream_->mark();
    state_ = end_ ? State::marked : State::done;
}

Streams::Streams(std::unique_ptr<Queue> queue)
    : own_(std::make_shared<Stream>(std::move(queue))), overlap_(own_->queue().hasStreams()) {}

Stream& Streams::current() const {
    if (openCount_ == 0) return *own_;
    const Place& place = placeOn(this);
    return place.entered.empty() ? *own_ : *place.entered.back();
}

StintPtr Streams::stint() const {
    if (!overlap_) return nullptr;
    Place& place = placeOn(this);
    if (!place.stint) place.stint = std::make_shared<Stint>(current().shared_from_this());
    return place.stint;
}

std::shared_ptr<Stream> Streams::open(std::optional<void*> native) {
    if (!overlap_) return own_;
    const auto stream = std::make_shared<Stream>(own_->queue().openStream(native));
    const std::scoped_lock lock(mutex_);
    others_.add(stream);
    ++openCount_;
    return {stream.get(), [this, kept = stream](Stream* /*stream*/) {
                kept->close();
                --openCount_;
            }};
}

void Streams::enter(std::shared_ptr<Stream> stream) {
    Place& place = placeOn(this);
    if (stream.get() != &current()) place.endStint();
    place.entered.push_back(std::move(stream));
}

bool Streams::leave(const Stream& stream) {
    Place& place = placeOn(this);
    const auto latest = std::find_if(place.entered.rbegin(), place.entered.rend(),
                                     [&](const auto& entered) { return entered.get() == &stream; });
    if (latest == place.entered.rend()) return false;
    const std::shared_ptr<Stream> keptOpen = std::move(*latest);
    place.entered.erase(std::prev(latest.base()));
    if (place.stint && !place.stint->isOn(current())) place.endStint();
    return true;
}

void Streams::checkpoint() {
    if (openCount_ > 0 && Midway::depth == 0) placeOn(this).endStint();
}

void Streams::waitForAll() {
    own_->wait();
    if (!overlap_) return;
    std::unique_lock lock(mutex_);
    const std::vector<std::weak_ptr<Stream>> others = others_.items();
    lock.unlock();
    for (const std::weak_ptr<Stream>& weak : others) {
        if (const std::shared_ptr<Stream> other = weak.lock()) other->wait();
    }
    Place& place = placeOn(this);
    if (place.stint && Midway::depth == 0) std::exchange(place.stint, nullptr)->finish();
}

}  // namespace kiln::core
