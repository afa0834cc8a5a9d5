#include "ops/dlpack.hpp"

#include "core/exchange.hpp"
#include "core/runtime.hpp"
#include "ops/strided.hpp"

namespace kiln::ops {
namespace {

using core::BackendId;
using dlpack::Code;
using dlpack::DeviceType;
using dlpack::Tensor;
using dlpack::Versioned;

Code codeOf(Type type) {
    if (type == Type::b8) return Code::boolean;
    if (type == Type::bf16) return Code::bfloat;
    if (isFp8(type)) return type == Type::f8e4m3 ? Code::float8e4m3fn : Code::float8e5m2;
    if (isFloating(type)) return isComplex(type) ? Code::complex : Code::floating;
    return info(type).name[0] == 's' ? Code::signedInteger : Code::unsignedInteger;
}

dlpack::DataType dataTypeOf(Type type) {
    return {codeOf(type), static_cast<std::uint8_t>(8 * sizeOf(type)), 1};
}

Type typeOf(const Tensor& tensor) {
    for (std::size_t number = 0; number < core::typeTable.size(); ++number) {
        const auto type = static_cast<Type>(number);
        if (core::isType(number) && dataTypeOf(type) == tensor.dtype) return type;
    }
    const auto [code, bits, lanes] = tensor.dtype;
    fail(Status::type, "tensor has the dtype of code ", static_cast<int>(code), ", ", int{bits}, " bits and ",
         lanes, " lanes, which Kiln lacks");
}

Dims dimsOf(const Tensor& tensor) {
    if (tensor.ndim < 0 || tensor.ndim > maxDims)
        fail(Status::size, "tensor has ", tensor.ndim, " dimensions, but an array has at most 4");
    if (tensor.ndim > 0 && tensor.shape == nullptr) fail(Status::argument, "tensor's shape is null");
    Dims dims;
    std::copy_n(tensor.shape, tensor.ndim, dims.extents.begin());
    checkDims(dims, "tensor's shape");
    return dims;
}

core::Strides stridesOf(const Tensor& tensor, const Dims& dims) {
    core::Strides strides{};
    Index rowMajor = 1;
    for (int axis = tensor.ndim - 1; axis >= 0; rowMajor *= dims[axis--])
        strides[axis] = tensor.strides != nullptr ? tensor.strides[axis] : rowMajor;
    return strides;
}

/// The stride of an axis of one element may be anything, and libraries want it to step over the rest.
core::Strides withUnitAxesSettled(core::Strides strides, const Dims& dims) {
    Index beyond = 1;
    for (int axis = 0; axis < maxDims; ++axis) {
        if (dims[axis] == 1) strides[axis] = beyond;
        beyond = std::max(beyond, std::abs(strides[axis]) * dims[axis]);
    }
    return strides;
}

core::Device& deviceOf(const Tensor& tensor) {
    switch (tensor.deviceType) {
        case DeviceType::cpu:
        case DeviceType::cudaHost: return core::device(BackendId::cpu, 0);
        case DeviceType::cuda:
            return core::device(BackendId::cuda, core::ordinalOfNative(BackendId::cuda, tensor.deviceId,
                                                                       "tensor's device_id"));
        case DeviceType::cudaManaged:
            return core::device(BackendId::cuda, core::activeOrdinal(BackendId::cuda));
    }
    fail(Status::notSupported, "tensor is on device_type ", static_cast<int>(tensor.deviceType),
         ", but only the CPU and CUDA are supported");
}

DeviceType deviceTypeOf(const core::Device& device) {
    if (device.backendId() == BackendId::cpu) return DeviceType::cpu;
    if (device.backendId() == BackendId::cuda) return DeviceType::cuda;
    fail(Status::notSupported, "DLPack is not supported on the ", device.backend().name(), " backend");
}

std::uint64_t flagsOf(const dlpack::Plain& /*managed*/) { return 0; }
std::uint64_t flagsOf(const Versioned& managed) {
    if (managed.major != 1)
        fail(Status::notSupported, "tensor is of DLPack ", managed.major,
             ", but only version 1 is supported");
    return managed.flags;
}

/// What a tensor's deleter frees.
template <class Managed>
struct Export {
    Managed managed{};
    std::array<std::int64_t, maxDims> shape{};
    std::array<std::int64_t, maxDims> strides{};
    std::optional<core::Lease> lease;
};

}  // namespace

template <class Managed>
Array fromDLPack(Managed& managed, void* stream, bool isConstant) {
    const std::uint64_t flags = flagsOf(managed);
    const Tensor& tensor = managed.tensor;
    const Type type = typeOf(tensor);
    const Dims dims = dimsOf(tensor);
    const auto giveBack = [&managed] {
        if (managed.deleter != nullptr) managed.deleter(&managed);
    };
    if (dims.elements() == 0) return giveBack(), Array::empty(type, dims);

    core::Device& device = deviceOf(tensor);
    if (tensor.data == nullptr) fail(Status::argument, "tensor's data is null");
    std::byte* const first = static_cast<std::byte*>(tensor.data) + tensor.byteOffset;
    core::checkAligned(first, type, "tensor's data");
    const core::Strides strides = stridesOf(tensor, dims);
    const auto [lowest, highest] = reachOf(dims, strides);
    const auto size = static_cast<Index>(sizeOf(type));
    return core::borrow(device, type, dims, {-lowest, withUnitAxesSettled(strides, dims)},
                        {.block = first + lowest * size,
                         .bytes = static_cast<std::size_t>((highest - lowest + 1) * size),
                         .lenderMayWrite = !isConstant && (flags & Versioned::copied) == 0,
                         .isReadOnly = isConstant || (flags & Versioned::readOnly) != 0,
                         .stream = stream,
                         .giveBack = giveBack});
}

template <class Managed>
Managed* toDLPack(const Array& in, void* stream, int ndims) {
    constexpr bool hasFlags = std::is_same_v<Managed, Versioned>;
    const core::Device& device = in.isEmpty() ? core::activeDevice() : *in.device();
    auto out = std::make_unique<Export<Managed>>();
    Managed& managed = out->managed;
    managed.tensor = {.data = nullptr,
                      .deviceType = deviceTypeOf(device),
                      .deviceId = device.backend().nativeId(device.ordinal()),
                      .ndim = axesToShow(in.dims(), ndims),
                      .dtype = dataTypeOf(in.type()),
                      .shape = out->shape.data(),
                      .strides = out->strides.data(),
                      .byteOffset = 0};
    std::ranges::copy(in.dims().extents, out->shape.begin());

    if (in.isEmpty()) {
        std::ranges::copy(in.dims().denseStrides(), out->strides.begin());
    } else {
        // Without flags, the borrower cannot be told to leave it alone.
        const core::Lease& lease = !hasFlags && in.isReadOnly() ? out->lease.emplace(in.copy(), stream)
                                                                : out->lease.emplace(in, stream);
        managed.tensor.data = lease.data();
        std::ranges::copy(lease.strides(), out->strides.begin());
        if constexpr (hasFlags)
            managed.flags =
                (lease.isReadOnly() ? Versioned::readOnly : 0) | (lease.isCopy() ? Versioned::copied : 0);
    }
    managed.deleter = [](Managed* self) { delete static_cast<Export<Managed>*>(self->context); };
    managed.context = out.release();
    return &managed;
}

template Array fromDLPack(dlpack::Plain&, void*, bool);
template Array fromDLPack(Versioned&, void*, bool);
template dlpack::Plain* toDLPack(const Array&, void*, int);
template Versioned* toDLPack(const Array&, void*, int);

}  // namespace kiln::ops
