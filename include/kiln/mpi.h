// Arrays across the processes of an MPI communicator. See docs/scale.md.
//
// This is C++ only, and in a library of its own, libkiln_mpi. Each function but `traffic` is collective: all
// ranks of `comm` call it, in the same order and with the same options, from one thread at a time. It returns
// on all of them, or throws the same kiln::mpi::Error on all and leaves its outputs as they were.
//
// Ranks may use different backends. A result is evaluated, on the device of that rank's input, or on the
// active one if the input is empty. Except in `allReduce`, an empty array of any type or shape stands for a
// share with nothing in it.
#pragma once

#include <af/array.h>
#include <af/defines.h>
#include <af/exception.h>
#include <kiln/arrays.h>
#include <kiln/least_squares.h>

#ifdef __cplusplus
#include <mpi.h>

#include <functional>
#include <vector>

namespace kiln {
namespace mpi {

/// Its message is "function: rank N: cause", and its code is that of the cause. If several ranks have failed,
/// it is about the lowest. The communicator can be used again at once.
class AFAPI Error : public af::exception {
public:
    Error(const char* message, af_err err, int rank);

    /// The rank that failed, or that differs from those before it.
    int rank() const { return rank_; }
    /// The message without the function and the rank.
    const char* cause() const;

private:
    int rank_;
};

/// Runs your own work, such as reading a file, so that an exception on one rank reaches all. `work` may call
/// these functions on the same `comm`: those that the other ranks are then waiting in throw too. It must not
/// free `comm`, and a failure does not release ranks that wait on another communicator or in MPI itself.
AFAPI void together(MPI_Comm comm, const std::function<void()>& work);

// Devices.

/// Makes the active backend's device N active on the Nth rank of each machine, and returns N. If a machine
/// has more ranks than devices, they take turns.
AFAPI int selectDevice(MPI_Comm comm);

/// From now on, a call on `comm` goes through NCCL if all its arrays are on the GPUs that are active now.
/// Otherwise a GPU's arrays go through pinned host memory. Throws unless each rank has a GPU of its own.
AFAPI void useNccl(MPI_Comm comm);

/// The bytes that this rank has handed over for other ranks, with those by which they agree on each call.
struct Traffic {
    unsigned long long throughMpi;
    unsigned long long throughNccl;
};
AFAPI Traffic traffic(MPI_Comm comm);

// Collectives. None has a limit of size.

/// Combines the ranks' arrays, which have one shape and type, element by element. The type of the result, and
/// what becomes of NaN, are as in af::sum, af::product, af::min and af::max, but the last two need real
/// input.
AFAPI af::array allReduce(MPI_Comm comm, const af::array& in, af::binaryOp op = AF_BINARY_ADD);

/// The `in` of rank `root`. The others' only says on which device they want it.
AFAPI af::array broadcast(MPI_Comm comm, const af::array& in, int root = 0);

/// The ranks' arrays, joined along `dim` in the order of the ranks. Only their extents along it may differ.
AFAPI af::array allGather(MPI_Comm comm, const af::array& in, int dim = 0);

/// Cuts `in` along `dim`, and sends the first `counts[0]` slices to rank 0, the next `counts[1]` to rank 1,
/// and so on. With no counts the cuts are as even as can be. Returns the slices that arrive, in the order of
/// their ranks; `arrived`, unless it is null, gets how many came from each.
AFAPI af::array allToAll(MPI_Comm comm, const af::array& in, const std::vector<dim_t>& counts = {},
                         int dim = 0, std::vector<dim_t>* arrived = nullptr);

// Arrays that are split by rows. Each rank has any number of them, and the whole is what `allGather` would
// give. Results are those of one process on the whole, apart from the order of sums.

/// The problem of all the ranks' rows. Their factors meet in a tree.
AFAPI LeastSquares merge(MPI_Comm comm, const LeastSquares& own);

/// As kiln::LeastSquares solves the whole. Every rank gets the same bits.
AFAPI void lstsq(MPI_Comm comm, af::array& x, af::array& residuals, af::array& rank, const af::array& a,
                 const af::array& b, double tol = -1);

/// As kiln::groupBy along axis 0. The results are split by rows too, about evenly: each key is on one rank,
/// and lower ranks have the lower keys. A rank sends one row for each key that it has.
AFAPI void groupBy(MPI_Comm comm, af::array& keys_out, af::array& vals_out, const af::array& keys,
                   const af::array& vals, kiln_group_op op = KILN_GROUP_SUM);

/// This rank's rows of af::accum along axis 0.
AFAPI af::array accum(MPI_Comm comm, const af::array& in);

/// As af::meanvar along axis 0, with no weights. Every rank gets both rows.
AFAPI void meanvar(MPI_Comm comm, af::array& mean, af::array& var, const af::array& in,
                   af_var_bias bias = AF_VARIANCE_POPULATION);

}  // namespace mpi
}  // namespace kiln
#endif
