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

ops::Sequence sequenceOf(const af_seq& sequence, bool isBatch) {
    return {sequence.begin, sequence.end, sequence.step, isBatch};
}

}  // namespace

Type typeOf(af_dtype type) {
    if (!core::isType(static_cast<std::size_t>(type))) {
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

ops::Selection selectionOf(dim_t count, const af_seq* sequences) {
    ops::Selection selection;
    for (const af_seq& sequence : std::span(sequences, indexCount(count, sequences))) {
        selection.emplace_back(sequenceOf(sequence, false));
    }
    return selection;
}

ops::Selection selectionOf(dim_t count, const af_index_t* indices, bool heedsBatch) {
    ops::Selection selection;
    for (const af_index_t& index : std::span(indices, indexCount(count, indices))) {
        if (index.isSeq) {
            selection.emplace_back(sequenceOf(index.idx.seq, heedsBatch && index.isBatch));
        } else {
            selection.emplace_back(arrayOf(index.idx.arr, "the array of one of indices"));
        }
    }
    return selection;
}

}  // namespace kiln::api
