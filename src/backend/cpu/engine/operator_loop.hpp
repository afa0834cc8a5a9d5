// Runs a user's operator on many pairs of states at once.
#pragma once

#include "backend/cpu/engine/loops.hpp"
#include "backend/cpu/engine/scratch.hpp"

namespace kiln::cpu {

/// Tuples that follow each other, with each member in an array of its own.
class States {
public:
    struct Member {
        std::byte* data;
        core::Type type;
    };

    void addMember(void* data, core::Type type) { members_.push_back({static_cast<std::byte*>(data), type}); }
    std::size_t members() const { return members_.size(); }
    Member operator[](std::size_t member) const { return members_[member]; }

    States operator+(Index count) const {
        States later = *this;
        for (Member& member : later.members_) member.data += count * static_cast<Index>(sizeOf(member.type));
        return later;
    }

private:
    core::SmallVector<Member, 4> members_;
};

/// Copies a rectangle of states.
void copyStates(const States& to, Pitch toPitch, const States& from, Pitch fromPitch, Index width,
                Index height);
void copyStates(const States& to, const States& from, Index count);

/// Each task has its own.
class OperatorLoop {
public:
    OperatorLoop(const core::Kernel& kernel, const core::Operator& combine);

    /// Makes right[i] the result of left[i] and right[i]. The two do not overlap.
    void extend(const States& left, const States& right, Index count);

private:
    /// The values of this many pairs stay in L1.
    static constexpr int stripLength = 256;

    struct Step {
        MapLoop map = nullptr;
        CopyLoop copy = nullptr;
        std::byte* room = nullptr;
        Source source{};
        bool isResult = false;
    };

    void runStrip(const States& left, const States& right, Index start, int count);

    const core::Operator& combine_;
    Scratch scratch_;
    std::vector<Step> steps_;
};

}  // namespace kiln::cpu
