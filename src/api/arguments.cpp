#include "api/arguments.hpp"

#include <algorithm>

#include "core/runtime.hpp"

namespace kiln::api {
namespace {

std::size_t indexCount(dim_t count, const void* indices) {
    if (count < 1 || count > core::maxDims) fail(Status::argument, "ndims is ", count, "; it must be 1 to 4");
    required(indices, "indices");
    return static_cast<std::size_t>(count);
}

ops::Sequence sequenceOf(const af_seq& sequence) { return {sequence.begin, sequence.end, sequence.step}; }

}  // namespace

void overwrite(Array& target, Array value) {
    // Its user holds the address of a locked buffer, so that is where the elements must go.
    if (target.isLocked()) return target.assign(core::Layout::dense(target.dims()), value);
    target = std::move(value);
}

Type typeOf(af_dtype type) {
    if (static_cast<std::size_t>(type) >= core::typeTable.size()) {
        fail(Status::type, "type is ", static_cast<int>(type), ", which is no af_dtype");
    }
    return static_cast<Type>(type);
}

core::BackendId backendOf(af_backend backend) {
    if (backend == AF_BACKEND_DEFAULT) return core::defaultBackend();
    const auto id = static_cast<core::BackendId>(backend);
    if (std::ranges::count(core::allBackends, id) == 0) {
        fail(Status::argument, "backend is ", static_cast<int>(backend), ", which is no af_backend");
    }
    return id;
}

Dims dimsOf(unsigned count, const dim_t* extents, const char* name) {
    if (count == 0) return Dims(0);
    if (count > core::maxDims) fail(Status::size, name, " has ", count, " extents; ndims must be at most 4");
    Dims dims;
    std::copy_n(required(extents, name), count, dims.extents.begin());
    ops::checkDims(dims, name);
    return dims;
}

Dims shapeToFill(unsigned count, const dim_t* extents, const char* name) {
    const Dims dims = dimsOf(count, extents, name);
    if (count > 0 && dims.elements() == 0) {
        fail(Status::size, name, " is ", dims, "; for an empty array, pass an ndims of 0");
    }
    return dims;
}

core::Transfer transferFrom(af_source source) {
    if (source == afHost) return core::Transfer::toDevice;
    if (source == afDevice) return core::Transfer::onDevice;
    fail(Status::argument, "src is ", static_cast<int>(source), "; it must be afHost or afDevice");
}

Selection::Selection(dim_t count, const af_seq* sequences) : count_(indexCount(count, sequences)) {
    std::transform(sequences, sequences + count_, sequences_.begin(), sequenceOf);
}

Selection::Selection(dim_t count, const af_index_t* indices) : count_(indexCount(count, indices)) {
    for (std::size_t axis = 0; axis < count_; ++axis) {
        const af_index_t& index = indices[axis];
        if (!index.isSeq)
            fail(Status::notSupported, "index ", axis, " is an array: index arrays are not supported");
        if (index.isBatch) fail(Status::notSupported, "index ", axis, " is batched: gfor is not supported");
        sequences_[axis] = sequenceOf(index.idx.seq);
    }
}

Array Selection::read(const Array& in) const {
    return isLinear() ? ops::sliceLinear(in, sequences_[0]) : ops::slice(in, {sequences_.data(), count_});
}

void Selection::write(Array& target, const Array& value) const {
    if (isLinear()) {
        ops::assignLinear(target, sequences_[0], value);
    } else {
        ops::assign(target, {sequences_.data(), count_}, value);
    }
}

}  // namespace kiln::api
