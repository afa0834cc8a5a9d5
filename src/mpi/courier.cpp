#include "mpi/courier.hpp"

#include <algorithm>
#include <numeric>

#include "core/shape.hpp"
#include "mpi/parcel.hpp"

namespace kiln::mpi {
namespace {

constexpr int lastAxis = AF_MAX_DIMS - 1;

/// Makes the slices along an axis of arrays like `form` lie one after another in memory.
class Packing {
public:
    Packing(const Form& form, int axis)
        : form_(form),
          axis_(axis),
          needsSwap_(std::any_of(form.extents.begin() + axis + 1, form.extents.end(),
                                 [](dim_t extent) { return extent != 1; })) {}

    /// It is its own inverse.
    af::array swapped(const af::array& in) const {
        if (!needsSwap_ || in.isempty()) return in;
        std::array<unsigned, AF_MAX_DIMS> order{0, 1, 2, 3};
        std::swap(order[axis_], order[lastAxis]);
        return af::reorder(in, order[0], order[1], order[2], order[3]);
    }

    /// Of these runs of slices, swapped.
    Form formOf(std::span<const dim_t> counts) const {
        Form packed = form_.with(axis_, std::reduce(counts.begin(), counts.end()));
        if (needsSwap_ && !packed.isEmpty()) std::swap(packed.extents[axis_], packed.extents[lastAxis]);
        return packed;
    }

    /// A run for each rank.
    std::vector<Packet> packets(std::byte* data, std::span<const dim_t> counts) const {
        const std::size_t sliceBytes = form_.with(axis_, 1).bytes();
        std::vector<Packet> packets;
        for (const dim_t count : counts) {
            packets.push_back({static_cast<int>(packets.size()), data, count * sliceBytes});
            data += packets.back().bytes;
        }
        return packets;
    }

private:
    Form form_;
    int axis_;
    bool needsSwap_;
};

/// How an element-wise reduction travels, in a type that both MPI and NCCL have.
struct Reduction {
    Reduction(af::dtype given, af::binaryOp op) {
        result = isExtreme(op) || (given == b8 && op == AF_BINARY_MUL) ? given : typeOfSum(given);
        const bool keepsBytes = isExtreme(op) && (given == s8 || given == u8);
        carried = keepsBytes ? given : typeOfSum(given);
        // Theirs make of a NaN whatever the order of the ranks leads to.
        if (isExtreme(op) && isFloating(coreType(given)))
            inPlaceOfNan = op == AF_BINARY_MIN ? af::Inf : -af::Inf;
    }

    af::array operandOf(const af::array& in) const {
        const af::array wide = (in.isbool() ? in != 0 : in).as(carried);
        return inPlaceOfNan ? af::select(af::isNaN(wide), *inPlaceOfNan, wide) : wide;
    }

    af::dtype result;
    af::dtype carried;
    std::optional<double> inPlaceOfNan;
};

}  // namespace

Form Form::of(const af::array& array) {
    Form form{array.type(), {}};
    std::copy_n(array.dims().get(), AF_MAX_DIMS, form.extents.begin());
    return form;
}

Form Form::with(int axis, dim_t extent) const {
    Form changed = *this;
    changed.extents[axis] = extent;
    return changed;
}

std::ostream& operator<<(std::ostream& out, const Form& form) {
    const auto [x, y, z, w] = form.extents;
    return out << coreType(form.type) << ' ' << core::Dims(x, y, z, w);
}

Shares::Shares(const Team& team, std::span<const Form> forms, const char* argument, int axis) {
    const auto first = std::ranges::find_if_not(forms, &Form::isEmpty);
    for (const Form& form : forms) {
        extents.push_back(form.isEmpty() ? 0 : form.extents[axis]);
        if (form.isEmpty() || form.with(axis, 0) == first->with(axis, 0)) continue;
        const bool hasOtherType = form.type != first->type;
        team.blame(static_cast<int>(&form - forms.data()),
                   hasOtherType ? Status::differentTypes : Status::size, argument, " is ", form,
                   ", but on rank ", first - forms.begin(), " it is ", *first,
                   hasOtherType ? "" : core::concat("; only the extents along axis ", axis, " may differ"));
    }
    whole =
        first == forms.end() ? forms.front() : first->with(axis, std::reduce(extents.begin(), extents.end()));
}

DeviceScope::DeviceScope(const af::array& array) {
    if (const af::Backend backend = af::getBackendId(array); backend != backend_) af::setBackend(backend);
    if (const int device = af::getDeviceId(array); device != af::getDevice()) {
        device_ = af::getDevice();
        af::setDevice(device);
    }
}

DeviceScope::~DeviceScope() {
    if (device_) af_set_device(*device_);
    if (af::getActiveBackend() != backend_) af_set_backend(backend_);
}

Courier::Courier(Team& team, const af::array& model)
    : team_(team), scope_(model), mpi_(makeMpiWire(team)), wire_(mpi_.get()) {
    if (model.issparse())
        fail(Status::argument, "an array is sparse, but must be dense here; af::dense converts it");
    if (team.nccl && std::ranges::count(team.gather<int>(team.nccl->reachesActiveDevice()), 0) == 0)
        wire_ = team.nccl.get();
}

Shares Courier::sharesOf(const af::array& own, const char* argument, int axis) {
    return {team_, team_.gather(Form::of(own)), argument, axis};
}

af::array Courier::allReduce(const af::array& in, af::binaryOp op) {
    const Reduction reduction(in.type(), op);
    if (in.isempty()) return af::array(in.dims(), reduction.result);
    const af::array operand = reduction.operandOf(in);
    // NCCL has no complex numbers. Their sums are those of their parts.
    const bool byParts = in.iscomplex() && op == AF_BINARY_ADD;
    Wire& wire = in.iscomplex() && !byParts ? *mpi_ : *wire_;
    const Outgoing from(wire, operand);
    const Incoming to(wire, Form::of(operand));
    wire.allReduce(from.data(), to.data(), in.elements() * (byParts ? 2 : 1),
                   byParts ? apiType(info(coreType(in.type())).part) : reduction.carried, op);
    return to.array().as(reduction.result);
}

af::array Courier::broadcast(const af::array& in, int root) {
    const Form form = team_.share(Form::of(in), root);
    if (team_.rank() == root) {
        wire_->broadcast(Outgoing(*wire_, in).data(), form.bytes(), root);
        return in;
    }
    const Incoming to(*wire_, form);
    wire_->broadcast(to.data(), form.bytes(), root);
    return to.array();
}

af::array Courier::allGather(const af::array& in, int axis) {
    const Shares shares = sharesOf(in, "in", axis);
    if (shares.whole.isEmpty()) return af::array(shares.whole.dims(), shares.whole.type);
    const Packing packing(shares.whole, axis);
    const Incoming to(*wire_, packing.formOf(shares.extents));
    wire_->allGather(Outgoing(*wire_, packing.swapped(in)).data(),
                     packing.packets(to.data(), shares.extents));
    return packing.swapped(to.array());
}

af::array Courier::allToAll(const af::array& in, int axis, std::span<const dim_t> counts,
                            std::vector<dim_t>& arrived) {
    const Packing packing(sharesOf(in, "in", axis).whole, axis);
    arrived = team_.trade(counts);
    const Incoming to(*wire_, packing.formOf(arrived));
    wire_->exchange(packing.packets(Outgoing(*wire_, packing.swapped(in)).data(), counts),
                    packing.packets(to.data(), arrived));
    return packing.swapped(to.array());
}

af::array Courier::pass(const af::array& out, std::optional<int> to, const Form& form,
                        std::optional<int> from) {
    const Outgoing sent(*wire_, to ? out : af::array());
    const Incoming received(*wire_, from ? form : form.with(0, 0));
    const Packet send{to.value_or(0), sent.data(), to ? Form::of(out).bytes() : 0};
    const Packet receive{from.value_or(0), received.data(), from ? form.bytes() : 0};
    wire_->exchange({&send, 1}, {&receive, 1});
    return received.array();
}

}  // namespace kiln::mpi
