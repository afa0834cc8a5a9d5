// The ranks of a communicator, and how one's failure reaches all.
//
// Every transfer follows a vote, with nothing between the two that can fail. A rank that has failed skips the
// rest of its work and votes at once. So it meets the others at their next vote, whichever that is.
#pragma once

#include <kiln/mpi.h>

#include <array>
#include <memory>
#include <optional>
#include <span>
#include <type_traits>

#include "core/error.hpp"

namespace kiln::mpi {

using core::fail;
using core::Status;

class Wire;

/// What all ranks must have called: a function, and the option that it has, if any.
struct Call {
    const char* function;
    const char* option = nullptr;
    double value = 0;
};

class Team;

/// Its rank is one of that team's.
struct TeamError : Error {
    TeamError(const Error& error, const Team* owner) : Error(error), team(owner) {}

    const Team* team;
};

class Team {
public:
    /// Collective the first time. It lasts as long as the user's communicator.
    static Team& of(MPI_Comm user, const char* function);
    /// Null before that.
    static Team* existing(MPI_Comm user, const char* function);

    Team(const Team&) = delete;
    Team& operator=(const Team&) = delete;
    ~Team();

    /// A duplicate of the user's, so that their messages and these never meet.
    MPI_Comm comm() const { return comm_; }
    int rank() const { return rank_; }
    int size() const { return size_; }

    /// Returns on all ranks, or throws one Error on all. Calls nest.
    void run(const Call& call, const std::function<void()>& work);
    /// The vote. Returns if no rank has failed, and all are in the same call.
    void agree();

    /// Fails the call for what another rank has given.
    template <class... Parts>
    [[noreturn]] void blame(int rank, Status status, const Parts&... parts) const {
        throw TeamError(errorOf(rank, static_cast<af_err>(status), core::concat(parts...).c_str()), this);
    }

    /// Each rank's value.
    template <class T>
    std::vector<T> gather(const T& own) {
        static_assert(std::is_trivially_copyable_v<T>);
        std::vector<T> all(size_);
        agree();
        gatherBytes(&own, all.data(), sizeof own);
        return all;
    }

    /// The value of rank `root`.
    template <class T>
    T share(T value, int root) {
        static_assert(std::is_trivially_copyable_v<T>);
        agree();
        shareBytes(&value, sizeof value, root);
        return value;
    }

    /// Gives each rank its number, and returns the one that each has for this rank.
    std::vector<dim_t> trade(std::span<const dim_t> numbers);

    Traffic traffic{};
    /// Null unless the user has asked for it.
    std::unique_ptr<Wire> nccl;

private:
    /// An error that all ranks know of. Until the call at `depth` has ended, none of them communicates.
    struct Verdict {
        Error error;
        int depth;
    };

    explicit Team(MPI_Comm user);

    Error errorOf(int rank, af_err code, const char* cause) const;
    /// Of the exception that is being handled.
    Error currentError() const;
    /// Sets `verdict_` unless all is well.
    void vote(const Error* own);
    Error errorOfRank(int failed, const Error* own);
    Error errorOfDifferentCalls();

    void gatherBytes(const void* own, void* all, int bytes);
    void shareBytes(void* data, int bytes, int root);

    MPI_Comm comm_ = MPI_COMM_NULL;
    int rank_ = 0;
    int size_ = 0;
    /// The innermost call, and how many there are.
    Call call_{};
    int depth_ = 0;
    std::optional<Verdict> verdict_;
};

/// For the result of an MPI function. Under MPI's default handler a failure has already ended the job.
void check(int code);

}  // namespace kiln::mpi
