#include "mpi/parcel.hpp"

#include <af/internal.h>

namespace kiln::mpi {
namespace {

Pinned pinnedFor(const Form& form) {
    return Pinned(static_cast<std::byte*>(af::pinned(form.dims().elements(), form.type)));
}

}  // namespace

Outgoing::Outgoing(const Wire& wire, const af::array& array) {
    if (array.isempty()) return;
    if (!wire.reachesActiveDevice()) {
        pinned_ = pinnedFor(Form::of(array));
        data_ = pinned_.get();
        array.host(data_);
        return;
    }
    // `device` would copy an array that the caller holds too.
    dense_ = af::isLinear(evaluated(array)) ? array : array.copy();
    data_ =
        static_cast<std::byte*>(af::getRawPtr(dense_)) + af::getOffset(dense_) * af::getSizeOf(array.type());
}

Incoming::Incoming(const Wire& wire, const Form& form) : form_(form) {
    if (!wire.reachesActiveDevice() && !form.isEmpty()) {
        pinned_ = pinnedFor(form);
        data_ = pinned_.get();
        return;
    }
    inPlace_ = af::array(form.dims(), form.type);
    data_ = static_cast<std::byte*>(inPlace_.device<void>());
    // Nothing else knows of it, so it stays where it is.
    inPlace_.unlock();
}

af::array Incoming::array() const {
    if (!pinned_) return inPlace_;
    af::array uploaded(form_.dims(), form_.type);
    uploaded.write<void>(data_, form_.bytes());
    return uploaded;
}

}  // namespace kiln::mpi
