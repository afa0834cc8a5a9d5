#include <algorithm>

#include "mpi/courier.hpp"

namespace kiln::mpi {
namespace {

void checkAxis(int dim) {
    if (dim < 0 || dim >= AF_MAX_DIMS) fail(Status::argument, "dim is ", dim, ", but must be 0 to 3");
}

void checkReducible(Team& team, const af::array& in, af::binaryOp op) {
    if (!isExtreme(op) && op != AF_BINARY_ADD && op != AF_BINARY_MUL)
        fail(Status::argument, "op is ", static_cast<int>(op), ", which is no af_binary_op");
    if (isExtreme(op) && in.iscomplex())
        fail(Status::type, "in is ", coreType(in.type()), ", but must be real for a minimum or a maximum");

    const std::vector<Form> forms = team.gather(Form::of(in));
    const Form& first = forms.front();
    const auto odd = std::ranges::find_if(forms, [&](const Form& form) { return form != first; });
    if (odd == forms.end()) return;
    team.blame(static_cast<int>(odd - forms.begin()),
               odd->type != first.type ? Status::differentTypes : Status::size, "in is ", *odd,
               ", but on rank 0 it is ", first);
}

std::vector<dim_t> evenCounts(dim_t slices, int ranks) {
    std::vector<dim_t> counts(ranks, slices / ranks);
    std::fill_n(counts.begin(), slices % ranks, slices / ranks + 1);
    return counts;
}

void checkCounts(std::span<const dim_t> counts, dim_t slices, int ranks) {
    if (std::ssize(counts) != ranks)
        fail(Status::argument, "counts has ", counts.size(), " numbers, but there are ", ranks, " ranks");
    dim_t left = slices;
    for (const dim_t count : counts) {
        if (count < 0) fail(Status::argument, "counts holds ", count, ", which is negative");
        if (count > left) fail(Status::size, "counts adds up to more than the ", slices, " slices of in");
        left -= count;
    }
    if (left > 0) fail(Status::size, "counts adds up to ", slices - left, ", but in has ", slices, " slices");
}

}  // namespace

af::array allReduce(MPI_Comm comm, const af::array& in, af::binaryOp op) {
    return collectively(comm, {"kiln::mpi::allReduce", "op", static_cast<double>(op)}, in,
                        [&](Courier& courier) {
                            checkReducible(courier.team(), in, op);
                            return evaluated(courier.allReduce(in, op));
                        });
}

af::array broadcast(MPI_Comm comm, const af::array& in, int root) {
    return collectively(comm, {"kiln::mpi::broadcast", "root", static_cast<double>(root)}, in,
                        [&](Courier& courier) {
                            const int ranks = courier.team().size();
                            if (root < 0 || root >= ranks)
                                fail(Status::argument, "root is ", root, ", but must be 0 to ", ranks - 1);
                            return courier.broadcast(in, root);
                        });
}

af::array allGather(MPI_Comm comm, const af::array& in, int dim) {
    return collectively(comm, {"kiln::mpi::allGather", "dim", static_cast<double>(dim)}, in,
                        [&](Courier& courier) {
                            checkAxis(dim);
                            return evaluated(courier.allGather(in, dim));
                        });
}

af::array allToAll(MPI_Comm comm, const af::array& in, const std::vector<dim_t>& counts, int dim,
                   std::vector<dim_t>* arrived) {
    std::vector<dim_t> fromEach;
    af::array result = collectively(
        comm, {"kiln::mpi::allToAll", "dim", static_cast<double>(dim)}, in, [&](Courier& courier) {
            checkAxis(dim);
            const dim_t slices = in.isempty() ? 0 : in.dims(dim);
            const int ranks = courier.team().size();
            const std::vector<dim_t> toEach = counts.empty() ? evenCounts(slices, ranks) : counts;
            checkCounts(toEach, slices, ranks);
            return evaluated(courier.allToAll(in, dim, toEach, fromEach));
        });
    if (arrived) *arrived = std::move(fromEach);
    return result;
}

}  // namespace kiln::mpi
