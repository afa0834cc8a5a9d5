// TSQR across ranks: their factors meet in pairs, until one is left.
#include <tuple>

#include "mpi/courier.hpp"

namespace kiln::mpi {
namespace {

/// What a rank's `a` and `b` would be, had it given all its rows at once.
struct System {
    static System of(const LeastSquares& problem, const af::array& factor) {
        const Form both = Form{problem.type(), Form::of(factor).extents}.with(0, problem.rows());
        return {both.with(1, problem.unknowns()), both.with(1, factor.dims(1) - problem.unknowns())};
    }

    Form a;
    Form b;
};

/// All ranks' problems, folded into that of the first rank that has rows.
class Tree {
public:
    /// `factor` is that of `own`.
    Tree(Courier& courier, const LeastSquares& own, const af::array& factor)
        : courier_(courier), folded_(own) {
        Team& team = courier.team();
        std::vector<Form> as;
        std::vector<Form> bs;
        for (const System& system : team.gather(System::of(own, factor))) {
            as.push_back(system.a);
            bs.push_back(system.b);
        }
        const Shares shares(team, as, "a", 0);
        std::ignore = Shares(team, bs, "b", 0);
        a_ = shares.whole;
        for (int rank = 0; rank < team.size(); ++rank) {
            if (shares.extents[rank] > 0) members_.push_back({rank, shares.extents[rank]});
        }
        for (std::size_t distance = 1; distance < members_.size(); distance *= 2) fold(distance, own, factor);
    }

    int root() const { return members_.empty() ? 0 : members_.front().rank; }
    /// On the root, the problem of all rows.
    const LeastSquares& folded() const { return folded_; }
    LeastSquares onEveryRank() const {
        const af::array factor = courier_.team().rank() == root() ? folded_.factor() : af::array();
        return restored(courier_.broadcast(factor, root()), a_.extents[0]);
    }

private:
    struct Member {
        int rank;
        /// Its own, and then also those that it has taken in.
        dim_t rows;
    };

    LeastSquares restored(const af::array& factor, dim_t rows) const {
        return {factor, a_.extents[1], rows, a_.type};
    }

    /// One level, at which every second member that is left gives its factor to the one before it.
    void fold(std::size_t distance, const LeastSquares& own, const af::array& factor) {
        const int self = courier_.team().rank();
        std::optional<int> to;
        std::optional<int> from;
        dim_t arriving = 0;
        for (std::size_t i = 0; i + distance < members_.size(); i += 2 * distance) {
            Member& taker = members_[i];
            const Member& giver = members_[i + distance];
            if (giver.rank == self) to = taker.rank;
            if (taker.rank == self) std::tie(from, arriving) = std::pair(giver.rank, giver.rows);
            taker.rows += giver.rows;
        }
        const af::array sent = to && folded_.rows() > own.rows() ? folded_.factor() : factor;
        const Form expected =
            Form::of(factor).with(0, arriving < own.unknowns() ? arriving : own.unknowns() + 1);
        const af::array received = courier_.pass(sent, to, expected, from);
        if (from) folded_.merge(restored(received, arriving));
    }

    Courier& courier_;
    /// With all ranks' rows.
    Form a_;
    /// The ranks that have rows.
    std::vector<Member> members_;
    LeastSquares folded_;
};

}  // namespace

LeastSquares merge(MPI_Comm comm, const LeastSquares& own) {
    constexpr Call call{"kiln::mpi::merge"};
    Team& team = Team::of(comm, call.function);
    std::optional<LeastSquares> whole;
    team.run(call, [&] {
        const af::array factor = own.factor();
        Courier courier(team, factor);
        whole.emplace(Tree(courier, own, factor).onEveryRank());
    });
    return *whole;
}

void lstsq(MPI_Comm comm, af::array& x, af::array& residuals, af::array& rank, const af::array& a,
           const af::array& b, double tol) {
    std::tie(x, residuals, rank) =
        collectively(comm, {"kiln::mpi::lstsq", "tol", tol}, a, [&](Courier& courier) {
            LeastSquares own;
            if (!a.isempty() || !b.isempty()) own.add(a, b);
            const Tree tree(courier, own, own.factor());

            // Two backends could round the rank of a matrix differently, so one solves for all.
            std::array<af::array, 3> results;
            if (courier.team().rank() == tree.root())
                tree.folded().solve(results[0], results[1], results[2], tol);
            for (af::array& result : results) result = courier.broadcast(result, tree.root());
            return std::tuple_cat(results);
        });
}

}  // namespace kiln::mpi
