// Moves arrays between the ranks during one call.
#pragma once

#include <arrayfire.h>

#include <ostream>

#include "core/type.hpp"
#include "mpi/wire.hpp"

namespace kiln::mpi {

/// An array's type and shape, as other ranks are told them.
struct Form {
    static Form of(const af::array& array);

    af::dim4 dims() const { return {AF_MAX_DIMS, extents.data()}; }
    bool isEmpty() const { return dims().elements() == 0; }
    std::size_t bytes() const { return dims().elements() * af::getSizeOf(type); }
    Form with(int axis, dim_t extent) const;
    bool operator==(const Form&) const = default;

    af::dtype type;
    std::array<dim_t, AF_MAX_DIMS> extents;
};

std::ostream& operator<<(std::ostream& out, const Form& form);

inline core::Type coreType(af::dtype type) { return static_cast<core::Type>(type); }
inline af::dtype apiType(core::Type type) { return static_cast<af::dtype>(type); }
inline af::dtype typeOfSum(af::dtype type) { return apiType(info(coreType(type)).sum); }
inline af::dtype inDoublePrecision(af::dtype type) {
    return apiType(promote(coreType(type), core::Type::f64));
}
inline bool isExtreme(af::binaryOp op) { return op == AF_BINARY_MIN || op == AF_BINARY_MAX; }

/// One array that the ranks hold in shares along an axis.
struct Shares {
    /// Blames the first rank whose share does not fit those before it.
    Shares(const Team& team, std::span<const Form> forms, const char* argument, int axis);

    /// Of all shares end to end; empty if they all are.
    Form whole;
    /// Of each rank's along the axis.
    std::vector<dim_t> extents;
};

/// Makes an array's device active while it exists.
class DeviceScope {
public:
    explicit DeviceScope(const af::array& array);
    DeviceScope(const DeviceScope&) = delete;
    DeviceScope& operator=(const DeviceScope&) = delete;
    ~DeviceScope();

private:
    af::Backend backend_ = af::getActiveBackend();
    /// Of the array's backend, if that had another active.
    std::optional<int> device_;
};

/// All its functions are collective. They take arrays on the device of `model`, and give them there.
class Courier {
public:
    /// Takes NCCL if that reaches every rank's device.
    Courier(Team& team, const af::array& model);

    Team& team() const { return team_; }
    Shares sharesOf(const af::array& own, const char* argument, int axis = 0);

    /// Here the ranks are known to agree on the form.
    af::array allReduce(const af::array& in, af::binaryOp op);
    af::array broadcast(const af::array& in, int root);
    af::array allGather(const af::array& in, int axis);
    /// `counts` has a number for each rank, and so will `arrived`.
    af::array allToAll(const af::array& in, int axis, std::span<const dim_t> counts,
                       std::vector<dim_t>& arrived);
    /// Sends `out` to one rank, if any, and returns an array of this form from another, if any.
    af::array pass(const af::array& out, std::optional<int> to, const Form& form, std::optional<int> from);

private:
    Team& team_;
    DeviceScope scope_;
    std::unique_ptr<Wire> mpi_;
    Wire* wire_;
};

/// The body of a public function: `work` gets a courier on the device of `model`.
template <class Work>
auto collectively(MPI_Comm comm, const Call& call, const af::array& model, const Work& work) {
    Team& team = Team::of(comm, call.function);
    std::optional<std::invoke_result_t<Work, Courier&>> result;
    team.run(call, [&] {
        Courier courier(team, model);
        result.emplace(work(courier));
    });
    return *std::move(result);
}

/// Now, while a lack of memory still reaches all ranks.
inline af::array evaluated(const af::array& array) {
    array.eval();
    return array;
}

}  // namespace kiln::mpi
