// A step that is recorded once and replayed. Each of its variables has a block of memory that the step reads,
// and one that it leaves the result in. If those differ, they trade places after each replay, so that nothing
// is copied.
#pragma once

#include <deque>

#include "core/array.hpp"
#include "core/random_stream.hpp"
#include "core/recorder.hpp"

namespace kiln::core {

/// A user's array. The step may put another handle in its place, so a reference would not do.
struct Variable {
    /// Throws if it has become sparse.
    std::function<Array&()> get;
    std::function<void(Array)> set;
};

class Step {
public:
    /// Runs `body` once, and then gives the variables their values back, even if it throws. Those that are
    /// not empty are on `device`.
    Step(Device& device, const std::vector<Variable>& variables, const std::function<void()>& body);
    Step(const Step&) = delete;
    Step& operator=(const Step&) = delete;

    /// Changes the variables as `body` would.
    void replay();

    /// The one that this thread is recording, if any.
    static Step* active();

    /// A place in a stream that moves on with each replay: u64 on the device, and so many blocks further.
    struct Place {
        Array seed;
        Array counter;
        std::uint64_t further;
    };
    Place takeBlocks(const std::shared_ptr<RandomStream>& stream, std::uint64_t count);

private:
    struct Slot {
        Variable variable;
        Type type = Type::f32;
        Dims dims{0};
        /// Null for a variable that was empty, and for one that is left so.
        BufferPtr before{};
        BufferPtr after{};
        bool overwritesBefore = false;
        /// What an empty variable holds while the step is recorded.
        std::optional<Array> placeholder{};

        bool changes() const { return after != before || overwritesBefore; }
        /// The references that it has to each of its blocks.
        long references() const { return after == before ? 2 : 1; }
    };

    /// Its two arrays are variables, which say where a replay starts.
    struct Follower {
        std::shared_ptr<RandomStream> stream;
        Array seed{};
        Array counter{};
        std::uint64_t blocks = 0;
        /// What the arrays hold.
        std::optional<std::pair<std::uint64_t, std::uint64_t>> held{};
    };

    void addSlot(const Variable& variable);
    void keepResults();
    void prepareReplays();
    void follow(Follower& follower) const;
    static void retreat(Follower& follower);
    void check(const Slot& slot, std::size_t number) const;
    void fill(const Slot& slot) const;
    /// Puts the variables into their blocks, and moves all else out of those that will be overwritten.
    void makeReady() const;
    /// Puts the next replay in order with the work of other streams.
    void noteUses();

    Device& device_;
    Recording recording_;
    std::deque<Slot> slots_;
    std::deque<Follower> followers_;
    StintPtr lastReplay_;
    /// The next one first. They come last, since they use the rest.
    std::array<Replay, 2> replays_;
};

}  // namespace kiln::core
