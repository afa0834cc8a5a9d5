#include "mpi/team.hpp"

#include <cstdint>
#include <cstdio>
#include <string_view>
#include <utility>

#include "mpi/wire.hpp"

namespace kiln::mpi {
namespace {

// Texts have a fixed size, so that a rank with no memory left can still say so.
using Spelling = std::array<char, 96>;
using Message = std::array<char, 1024>;

Spelling spell(const Call& call, int depth) {
    Spelling text{};
    int length = std::snprintf(text.data(), text.size(), "%s", call.function);
    if (call.option)
        length +=
            std::snprintf(&text[length], text.size() - length, " with %s %.17g", call.option, call.value);
    if (depth > 1) std::snprintf(&text[length], text.size() - length, ", %d calls deep", depth);
    return text;
}

/// FNV-1a, which unlike std::hash is the same in every program. Its negative fits too.
std::int64_t hashOf(const Spelling& text) {
    std::uint64_t hash = 0xcbf29ce484222325;
    for (const unsigned char byte : text) hash = (hash ^ byte) * 0x100000001b3;
    return static_cast<std::int64_t>(hash >> 1U);
}

/// With no communicator to tell the others through.
[[noreturn]] void refuse(const char* function, const char* cause) {
    throw af::exception(core::concat(function, ": ", cause).c_str(), AF_ERR_ARG);
}

/// Under which a communicator holds its team.
int attributeKey() {
    static const int key = [] {
        const auto forget = [](MPI_Comm, int, void* team, void*) -> int {
            delete static_cast<Team*>(team);
            return MPI_SUCCESS;
        };
        int made = MPI_KEYVAL_INVALID;
        MPI_Comm_create_keyval(MPI_COMM_NULL_COPY_FN, forget, &made, nullptr);
        return made;
    }();
    return key;
}

}  // namespace

Error::Error(const char* message, af_err err, int rank) : af::exception(message, err), rank_(rank) {}

const char* Error::cause() const {
    const std::string_view message = what();
    const std::size_t end = message.find(": ", message.find(": rank ") + 1);
    return end == std::string_view::npos ? what() : what() + end + 2;
}

void check(int code) {
    if (code == MPI_SUCCESS) return;
    std::array<char, MPI_MAX_ERROR_STRING> text{};
    int length = 0;
    MPI_Error_string(code, text.data(), &length);
    throw af::exception(core::concat("MPI has failed: ", text.data()).c_str(), AF_ERR_RUNTIME);
}

Team* Team::existing(MPI_Comm user, const char* function) {
    int isSet = 0;
    if (MPI_Initialized(&isSet); isSet == 0) refuse(function, "MPI_Init has not been called");
    if (MPI_Finalized(&isSet); isSet != 0) refuse(function, "MPI_Finalize has been called");
    if (user == MPI_COMM_NULL) refuse(function, "comm is MPI_COMM_NULL");
    Team* team = nullptr;
    check(MPI_Comm_get_attr(user, attributeKey(), static_cast<void*>(&team), &isSet));
    return isSet != 0 ? team : nullptr;
}

Team& Team::of(MPI_Comm user, const char* function) {
    if (Team* team = existing(user, function)) return *team;
    int joinsTwoGroups = 0;
    check(MPI_Comm_test_inter(user, &joinsTwoGroups));
    if (joinsTwoGroups != 0)
        refuse(function, "comm is an intercommunicator; MPI_Intercomm_merge makes one group of it");
    std::unique_ptr<Team> team(new Team(user));
    check(MPI_Comm_set_attr(user, attributeKey(), team.get()));
    return *team.release();
}

Team::Team(MPI_Comm user) {
    check(MPI_Comm_dup(user, &comm_));
    check(MPI_Comm_rank(comm_, &rank_));
    check(MPI_Comm_size(comm_, &size_));
}

Team::~Team() {
    // The attributes of MPI_COMM_WORLD may be deleted after MPI has ended.
    int hasEnded = 0;
    if (MPI_Finalized(&hasEnded); hasEnded == 0) MPI_Comm_free(&comm_);
}

void Team::run(const Call& call, const std::function<void()>& work) {
    struct Nesting {
        Team& team;
        Call outer;

        ~Nesting() {
            if (team.verdict_ && team.verdict_->depth == team.depth_) team.verdict_.reset();
            team.call_ = outer;
            --team.depth_;
        }
    };
    const Nesting nesting{*this, std::exchange(call_, call)};
    ++depth_;

    std::optional<Error> own;
    try {
        if (!verdict_) work();
    } catch (...) {
        own = currentError();
    }
    if (!verdict_) vote(own ? &*own : nullptr);
    if (verdict_) throw TeamError(verdict_->error, this);
}

void Team::agree() {
    vote(nullptr);
    if (verdict_) throw TeamError(verdict_->error, this);
}

void Team::vote(const Error* own) {
    // The least of each. A hash and its negative have the same least on all ranks only if all have one hash.
    const std::int64_t hash = hashOf(spell(call_, depth_));
    std::array<std::int64_t, 4> votes{own ? rank_ : size_, hash, -hash, depth_};
    check(MPI_Allreduce(MPI_IN_PLACE, votes.data(), votes.size(), MPI_INT64_T, MPI_MIN, comm_));
    traffic.throughMpi += sizeof votes;

    const auto [failed, leastHash, leastNegative, depth] = votes;
    if (failed == size_ && leastHash == -leastNegative) return;
    verdict_ = {failed < size_ ? errorOfRank(static_cast<int>(failed), own) : errorOfDifferentCalls(),
                static_cast<int>(depth)};
}

Error Team::errorOf(int rank, af_err code, const char* cause) const {
    Message message;
    std::snprintf(message.data(), message.size(), "%s: rank %d: %s", call_.function, rank, cause);
    return {message.data(), code, rank};
}

Error Team::currentError() const {
    try {
        throw;
    } catch (const TeamError& error) {
        if (error.team == this) return error;
        return errorOf(rank_, error.err(), error.what());
    } catch (const af::exception& error) {
        return errorOf(rank_, error.err(), error.what());
    } catch (const core::Error& error) {
        return errorOf(rank_, static_cast<af_err>(error.status()), error.what());
    } catch (const std::bad_alloc&) {
        return errorOf(rank_, AF_ERR_NO_MEM, "out of host memory");
    } catch (const std::exception& error) {
        return errorOf(rank_, AF_ERR_RUNTIME, error.what());
    } catch (...) {
        return errorOf(rank_, AF_ERR_UNKNOWN, "an exception of unknown type");
    }
}

Error Team::errorOfRank(int failed, const Error* own) {
    struct {
        af_err code;
        int rank;
        Message message;
    } report{};
    if (own) {
        report = {own->err(), own->rank(), {}};
        std::snprintf(report.message.data(), report.message.size(), "%s", own->what());
    }
    shareBytes(&report, sizeof report, failed);
    return {report.message.data(), report.code, report.rank};
}

Error Team::errorOfDifferentCalls() {
    const Spelling own = spell(call_, depth_);
    Spelling first = own;
    shareBytes(first.data(), first.size(), 0);
    int odd = own == first ? size_ : rank_;
    check(MPI_Allreduce(MPI_IN_PLACE, &odd, 1, MPI_INT, MPI_MIN, comm_));

    std::array<char, 256> cause;
    std::snprintf(cause.data(), cause.size(), "it is in %s, but rank 0 is in %s", own.data(), first.data());
    const Error error = errorOf(rank_, AF_ERR_ARG, cause.data());
    return errorOfRank(odd, &error);
}

std::vector<dim_t> Team::trade(std::span<const dim_t> numbers) {
    std::vector<dim_t> traded(size_);
    agree();
    check(MPI_Alltoall(numbers.data(), 1, MPI_LONG_LONG, traded.data(), 1, MPI_LONG_LONG, comm_));
    traffic.throughMpi += (size_ - 1) * sizeof(dim_t);
    return traded;
}

void Team::gatherBytes(const void* own, void* all, int bytes) {
    check(MPI_Allgather(own, bytes, MPI_BYTE, all, bytes, MPI_BYTE, comm_));
    traffic.throughMpi += bytes;
}

void Team::shareBytes(void* data, int bytes, int root) {
    check(MPI_Bcast(data, bytes, MPI_BYTE, root, comm_));
    if (rank_ == root) traffic.throughMpi += bytes;
}

void together(MPI_Comm comm, const std::function<void()>& work) {
    constexpr Call call{"kiln::mpi::together"};
    Team::of(comm, call.function).run(call, [&] {
        if (!work) fail(Status::argument, "work is null");
        work();
    });
}

Traffic traffic(MPI_Comm comm) {
    const Team* team = Team::existing(comm, "kiln::mpi::traffic");
    return team ? team->traffic : Traffic{};
}

}  // namespace kiln::mpi
