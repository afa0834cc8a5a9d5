#include "ops/create.hpp"

#include "core/graph.hpp"
#include "core/runtime.hpp"
#include "core/write_through.hpp"
#include "ops/arith.hpp"
#include "ops/rearrange.hpp"

namespace kiln::ops {
namespace {

namespace graph = core::graph;

/// Checks the shape, and calls `make` with the active device unless the array is empty.
template <class Make>
Array create(Type type, const Dims& dims, const Dims& dimsIfEmpty, Make make) {
    checkDims(dims);
    return dims.elements() == 0 ? Array::empty(type, dimsIfEmpty) : make(core::activeDevice());
}

void checkData(const void* data) {
    if (data == nullptr) fail(Status::argument, "data is a null pointer");
}

/// Narrower types wrap, as in ArrayFire, but 32 bits are taken for positions.
void checkHoldsPositions(Type type, Index count) {
    const bool isSigned = type == Type::s32;
    if (!isSigned && type != Type::u32) return;
    if (count - 1 >
        (isSigned ? Index{scalar::highest<scalar::s32>()} : Index{scalar::highest<scalar::u32>()}))
        fail(Status::size, "dims has positions up to ", count - 1, ", which the type ", type, " cannot hold");
}

}  // namespace

Array uninitialized(Type type, const Dims& dims) {
    return create(type, dims, dims,
                  [&](core::Device& device) { return Array::allocate(device, type, dims); });
}

Array fromHost(Type type, const Dims& dims, const void* elements) {
    return create(type, dims, dims, [&](core::Device& device) {
        checkData(elements);
        return Array::copyOf(device, type, dims, elements, core::Transfer::toDevice);
    });
}

Array fromDevice(Type type, const Dims& dims, void* elements) {
    return create(type, dims, dims, [&](core::Device& device) {
        checkData(elements);
        return Array::adopt(device, type, dims, elements);
    });
}

void write(Array& target, const void* data, std::size_t bytes, core::Transfer transfer) {
    if (bytes > target.bytes())
        fail(Status::size, "bytes is ", bytes, ", but the array holds ", target.bytes());
    if (bytes == 0) return;
    checkData(data);
    target.update([&](Array& dense) {
        const core::Storage storage = dense.makeWritable();
        dense.device()->queue().copy(storage.data(), data, bytes, transfer);
    });
}

void overwrite(Array& target, Array value) {
    // Its user may look for the elements there.
    if (target.hasKnownAddress()) return target.assign(core::Layout::dense(target.dims()), value);
    target = std::move(value);
}

void writeInto(const Array& out, Array value) {
    if (out.isEmpty() && value.isEmpty()) return;
    if (out.type() != value.type())
        fail(Status::differentTypes, "out is ", out.type(), ", but the result is ", value.type());
    if (out.dims() != value.dims())
        fail(Status::size, "out is ", out.dims(), ", but the result is ", value.dims());
    Array model = out;
    colocate({&model, &value});
    core::writeThrough(out, moveTo(value, *out.device()));
}

Scalar convert(const Scalar& value, Type type) {
    if (value.type() == type) return value;
    if (isComplex(value.type()) && !isComplex(type)) return convert(Scalar(value.as<double>()), type);
    const char byte = type == Type::b8 ? static_cast<char>(value.as<scalar::u8>()) : '\0';
    return byte != 0 ? Scalar(byte) : value.as(type);
}

Array constant(const Scalar& value, const Dims& dims) {
    return create(value.type(), dims, Dims(0),
                  [&](core::Device& device) { return graph::constant(device, value, dims); });
}

Array constantLike(const Array& model, const Scalar& value) {
    if (model.isEmpty()) return Array::empty(value.type(), model.dims());
    return graph::constant(*model.device(), value, model.dims());
}

Array filledLike(const Array& model, const Scalar& value) {
    return constantLike(model, convert(value, model.type()));
}

Array coordinates(core::Device& device, const Dims& dims, int axis) {
    return graph::positions(device, Dims().with(axis, dims[axis]));
}

Array coordinates(core::Device& device, const Dims& dims, int axis, Index first) {
    const Type type = dims[axis] <= scalar::highest<scalar::s32>() ? Type::u32 : Type::u64;
    const Array fromZero = cast(coordinates(device, dims, axis), type);
    return first == 0 ? fromZero : binary(Op::add, fromZero, filledLike(fromZero, first));
}

Array range(const Dims& dims, int axis, Type type) {
    checkAxis(axis, "seq_dim");
    return create(type, dims, Dims(0), [&](core::Device& device) {
        checkHoldsPositions(type, dims[axis]);
        return stretch(cast(coordinates(device, dims, axis), type), dims);
    });
}

Array iota(const Dims& dims, const Dims& repeats, Type type) {
    checkDims(repeats, "tile_dims");
    return create(type, dims, Dims(0), [&](core::Device& device) {
        checkHoldsPositions(type, dims.elements());
        return tile(cast(graph::positions(device, dims), type), repeats);
    });
}

Array identity(const Dims& dims, Type type) {
    return create(type, dims, Dims(0), [&](core::Device& device) {
        const Array onDiagonal =
            binary(Op::equal, coordinates(device, dims, 0), coordinates(device, dims, 1));
        return stretch(cast(onDiagonal, type), dims);
    });
}

}  // namespace kiln::ops
