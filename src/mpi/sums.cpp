// Running sums, means and variances down the rows of all ranks.
#include <tuple>

#include "mpi/counts.hpp"

namespace kiln::mpi {
namespace {

/// Of each column, in the type of `row`; zeros for an empty share.
af::array sumOf(const af::array& in, const Form& row, const auto& term) {
    return in.isempty() ? af::constant(0, row.dims(), row.type) : af::sum(term(in), 0).as(row.type);
}

/// The sum of the `own` of all lower ranks, in logarithmically many rounds. Empty on rank 0.
af::array sumOfLowerRanks(Courier& courier, const af::array& own) {
    const int rank = courier.team().rank();
    const int ranks = courier.team().size();
    af::array lower;
    for (int distance = 1; distance < ranks; distance *= 2) {
        const auto ifAny = [&](int peer) {
            return peer >= 0 && peer < ranks ? std::optional(peer) : std::nullopt;
        };
        const af::array received = courier.pass(lower.isempty() ? own : lower + own, ifAny(rank + distance),
                                                Form::of(own), ifAny(rank - distance));
        if (!received.isempty()) lower = lower.isempty() ? received : received + lower;
    }
    return lower;
}

/// In the type of `mean`, which is f64 or c64. A 64-bit integer is taken in two parts, which f64 holds
/// exactly.
af::array deviations(const af::array& in, const af::array& mean) {
    if (in.type() != s64 && in.type() != u64) return in.as(mean.type()) - mean;
    const af::array low = in % af::constant(1 << 11, in.dims(), in.type());
    return (in - low).as(f64) - mean + low.as(f64);
}

af::array squaredMagnitude(const af::array& in) { return af::real(in * af::conjg(in)); }

}  // namespace

af::array accum(MPI_Comm comm, const af::array& in) {
    return collectively(comm, {"kiln::mpi::accum"}, in, [&](Courier& courier) {
        const Form whole = courier.sharesOf(in, "in").whole;
        if (whole.isEmpty()) return af::accum(in, 0);
        const af::dtype type = typeOfSum(whole.type);
        const bool isCount = whole.type == b8;
        const auto term = [&](const af::array& values) { return isCount ? (values != 0).as(u64) : values; };
        const af::array total = sumOf(in, Form{isCount ? u64 : type, whole.extents}.with(0, 1), term);
        const af::array lower = sumOfLowerRanks(courier, total);
        if (in.isempty()) return af::array(whole.with(0, 0).dims(), type);
        if (lower.isempty()) return af::accum(in, 0);
        if (isCount) checkCountsFit(lower + total);

        // Joining the first row costs nothing, where adding to the results would take a pass of its own.
        const af::array values = term(in).as(type);
        const af::array isFirst = af::range(in.dims(), 0, s64) == 0;
        return af::accum(af::select(isFirst, values + lower.as(type), values), 0);
    });
}

void meanvar(MPI_Comm comm, af::array& mean, af::array& var, const af::array& in, af_var_bias bias) {
    const Call call{"kiln::mpi::meanvar", "bias", static_cast<double>(bias)};
    std::tie(mean, var) = collectively(comm, call, in, [&](Courier& courier) {
        const Form whole = courier.sharesOf(in, "in").whole;
        // Of one element, this checks the bias and gives the types.
        std::pair<af::array, af::array> results;
        af::meanvar(results.first, results.second,
                    whole.isEmpty() ? af::array(whole.dims(), whole.type) : af::constant(0, 1, whole.type),
                    {}, bias, 0);
        if (whole.isEmpty()) return results;

        const Form row = Form{inDoublePrecision(whole.type), whole.extents}.with(0, 1);
        const auto rows = static_cast<double>(whole.extents[0]);
        const af::array total = sumOf(in, row, [&](const af::array& x) { return x.as(row.type); });
        const af::array centre = evaluated(courier.allReduce(total, AF_BINARY_ADD) / rows);
        // Evaluated together, they take one pass.
        af::array ownResidue = sumOf(in, row, [&](const af::array& x) { return deviations(x, centre); });
        af::array ownSquares =
            sumOf(in, row, [&](const af::array& x) { return squaredMagnitude(deviations(x, centre)); });
        af::eval(ownResidue, ownSquares);
        const af::array residue = courier.allReduce(ownResidue, AF_BINARY_ADD);
        const af::array squares = courier.allReduce(ownSquares, AF_BINARY_ADD);

        // As in one process: the rounding of the mean has added this much, and for equal values it is all
        // there is.
        const af::array excess = squaredMagnitude(residue) / rows;
        const af::array moment = af::real(squares) - excess;
        const af::array variance = af::select(af::abs(moment) < excess * 0x1p-40, 0.0, moment) /
                                   (bias == AF_VARIANCE_SAMPLE ? rows - 1 : rows);
        return std::pair(evaluated(centre.as(results.first.type())),
                         evaluated(variance.as(results.second.type())));
    });
}

}  // namespace kiln::mpi
