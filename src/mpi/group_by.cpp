// Each rank combines its own rows, and sends a row for each key to the rank that owns that range of keys.
#include <kiln/std.h>

#include <numeric>
#include <tuple>

#include "mpi/counts.hpp"

namespace kiln::mpi {
namespace {

/// How many of this rank's keys, which ascend, go to each rank. The ranges are cut at quantiles of a sample.
std::vector<dim_t> countsByOwner(Courier& courier, const af::array& keys) {
    constexpr dim_t samplesForEachRank = 64;
    const int ranks = courier.team().size();
    if (ranks == 1) return {keys.elements()};
    const dim_t stride =
        std::max<dim_t>(courier.sharesOf(keys, "keys").whole.extents[0] / (samplesForEachRank * ranks), 1);
    // Ranks that have the same keys must not all draw the same ones.
    const dim_t first = stride * courier.team().rank() / ranks;
    const af::array drawn = first < keys.elements() ? keys(af::seq(first, af::end, stride)) : af::array();
    const af::array sample = af::sort(courier.allGather(drawn, 0));

    std::vector<dim_t> ends(ranks - 1);
    if (!keys.isempty()) {
        const af::array cuts =
            sample((af::range(ranks - 1, 1, 1, 1, 0, s64) + 1) * sample.elements() / ranks);
        ends = toVector<dim_t>(searchSorted(keys, cuts).as(s64));
    }
    ends.push_back(keys.elements());
    std::adjacent_difference(ends.begin(), ends.end(), ends.begin());
    return ends;
}

/// Reduces several arrays by the same keys.
class Grouping {
public:
    Grouping(Courier& courier, const af::array& keys) : courier_(courier), given_(keys) {}

    /// For the keys that this rank owns. Counts come out as u64.
    af::array reduce(const af::array& values, kiln_group_op op, bool isCount = false) {
        af::array own;
        af::array partial;
        kiln::groupBy(own, partial, given_, values, op, 0);
        std::vector<dim_t> arrived;
        if (counts_.empty()) {
            counts_ = countsByOwner(courier_, own);
            received_ = courier_.allToAll(own, 0, counts_, arrived);
        }
        af::array partials = courier_.allToAll(isCount ? partial.as(u64) : partial, 0, counts_, arrived);
        // What comes from one rank alone is in order, and has each key once.
        if (std::ranges::count(arrived, 0) + 1 >= std::ssize(arrived)) {
            keys_ = received_;
            return partials;
        }
        af::array combined;
        kiln::groupBy(keys_, combined, received_, partials, op == KILN_GROUP_COUNT ? KILN_GROUP_SUM : op, 0);
        return combined;
    }

    const af::array& keys() const { return keys_; }

private:
    Courier& courier_;
    af::array given_;
    std::vector<dim_t> counts_;
    af::array received_;
    af::array keys_;
};

af::array meansOf(Grouping& grouping, const af::array& keys, const af::array& values, af::dtype type) {
    const af::array sums = grouping.reduce(values.as(inDoublePrecision(type)), KILN_GROUP_SUM);
    const af::array counts = grouping.reduce(af::flat(keys), KILN_GROUP_COUNT, true);
    const af::dtype result = af::mean(af::constant(0, 1, type), 0).type();
    return sums.isempty() ? af::array(sums.dims(), result) : (sums / counts).as(result);
}

}  // namespace

void groupBy(MPI_Comm comm, af::array& keys_out, af::array& vals_out, const af::array& keys,
             const af::array& vals, kiln_group_op op) {
    const Call call{"kiln::mpi::groupBy", "op", static_cast<double>(op)};
    std::tie(keys_out, vals_out) = collectively(comm, call, vals, [&](Courier& courier) {
        const bool hasKeys = !courier.sharesOf(af::flat(keys), "keys").whole.isEmpty();
        const Form whole = courier.sharesOf(vals, "vals").whole;
        if (keys.isempty() != vals.isempty())
            fail(Status::argument, "keys is ", Form::of(keys), " and vals is ", Form::of(vals),
                 ", but both or neither must be empty");
        std::pair<af::array, af::array> groups;
        if (!hasKeys) {
            kiln::groupBy(groups.first, groups.second, keys, vals, op, 0);
            return groups;
        }

        // An empty share's own types may be any.
        const af::array ownKeys = keys.isempty() ? af::array() : keys;
        const af::array ownVals = vals.isempty() ? af::array() : vals;
        Grouping grouping(courier, ownKeys);
        if (op == KILN_GROUP_MEAN) {
            groups.second = meansOf(grouping, ownKeys, ownVals, whole.type);
        } else if (op == KILN_GROUP_COUNT || (op == KILN_GROUP_SUM && whole.type == b8)) {
            const af::array counts = grouping.reduce(ownVals, op, true);
            checkCountsFit(counts);
            groups.second = counts.as(u32);
        } else {
            groups.second = grouping.reduce(ownVals, op);
        }
        return std::pair(evaluated(grouping.keys()), evaluated(groups.second));
    });
}

}  // namespace kiln::mpi
