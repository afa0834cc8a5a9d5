// A device's queues, and each thread's choice among them.
#pragma once

#include <atomic>
#include <memory>
#include <mutex>
#include <optional>
#include <shared_mutex>

#include "core/backend.hpp"
#include "core/weak_list.hpp"

namespace kiln::core {

/// A queue that others can refer to after it has been closed.
class Stream : public std::enable_shared_from_this<Stream> {
public:
    explicit Stream(std::unique_ptr<Queue> queue) : queue_(std::move(queue)) {}

    /// Only for those who keep it open.
    Queue& queue() const { return *queue_; }
    /// The end of its work so far; null if that is done.
    std::shared_ptr<const Marker> mark() const;
    void wait() const;
    /// Finishes its work.
    void close();
    bool isClosed() const { return isClosed_; }

private:
    mutable std::shared_mutex mutex_;
    std::unique_ptr<Queue> queue_;
    std::atomic<bool> isClosed_ = false;
};

/// A run of one thread's work on one stream. An event for each kernel would slow every launch, so memory only
/// notes the stints that use it. A stint is one thread's, since only that knows when its work is all queued.
class Stint {
public:
    explicit Stint(std::shared_ptr<Stream> stream) : stream_(std::move(stream)) {}

    bool isOn(const Stream& stream) const { return stream_.get() == &stream; }
    /// No more work joins it.
    bool isOver() const { return state_ != State::open; }
    /// Does not wait.
    bool isDone() const;
    /// Makes later work on `stream` wait for it.
    void holdUp(const Stream& stream) const;
    void wait() const;
    /// One that covers its work so far, and whose end can be asked for.
    static std::shared_ptr<const Stint> bounded(const std::shared_ptr<const Stint>& stint);

    // Its thread calls one of these, once.

    void end();
    /// Without an event, so that waiting for it means waiting for all of its stream.
    void abandon() { state_ = State::abandoned; }
    /// The thread has waited for it.
    void finish() { state_ = State::done; }

private:
    enum class State : std::uint8_t { open, abandoned, marked, done };

    std::shared_ptr<const Marker> marker() const;

    std::shared_ptr<Stream> stream_;
    std::shared_ptr<const Marker> end_;
    mutable std::atomic<State> state_ = State::open;
};
using StintPtr = std::shared_ptr<const Stint>;

/// One device's. If its backend has no streams, they are all the device's own queue.
class Streams {
public:
    explicit Streams(std::unique_ptr<Queue> queue);

    const std::shared_ptr<Stream>& own() const { return own_; }
    /// The one that this thread entered last, else the device's own.
    Stream& current() const;
    /// That of this thread's next work; null if the backend has no streams.
    StintPtr stint() const;

    /// On a stream of the user's, or else a new one. It is closed when the last copy has gone.
    std::shared_ptr<Stream> open(std::optional<void*> native);
    void enter(std::shared_ptr<Stream> stream);
    /// False if this thread is not in it.
    bool leave(const Stream& stream);

    // These two are called between operations.

    /// Lets other streams wait for this thread's work so far, and no more.
    void checkpoint();
    void waitForAll();

    /// While one exists, this thread is in the midst of an operation, whatever a user's callback calls.
    class Midway {
    public:
        Midway() { ++depth; }
        Midway(const Midway&) = delete;
        Midway& operator=(const Midway&) = delete;
        ~Midway() { --depth; }

    private:
        friend Streams;
        static inline thread_local int depth = 0;
    };

private:
    std::shared_ptr<Stream> own_;
    bool overlap_;
    std::atomic<int> openCount_ = 0;
    std::mutex mutex_;
    WeakList<Stream> others_;
};

/// Makes a stream current on this thread while it exists.
class StreamScope {
public:
    StreamScope(Streams& streams, const std::shared_ptr<Stream>& stream)
        : streams_(streams), stream_(*stream) {
        streams.enter(stream);
    }
    StreamScope(const StreamScope&) = delete;
    StreamScope& operator=(const StreamScope&) = delete;
    ~StreamScope() {
        quietly([&] { streams_.leave(stream_); });
    }

private:
    Streams& streams_;
    const Stream& stream_;
};

}  // namespace kiln::core
