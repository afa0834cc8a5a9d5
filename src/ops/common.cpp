#include "ops/common.hpp"

#include <algorithm>

#include "core/graph.hpp"
#include "core/runtime.hpp"

namespace kiln::ops {

void checkDims(const Dims& dims, const char* argument) {
    Index product = 1;
    for (const Index extent : dims.extents) {
        if (extent < 0) fail(Status::size, argument, " is ", dims, ", but an extent cannot be negative");
        if (__builtin_mul_overflow(product, std::max<Index>(extent, 1), &product) ||
            product > core::maxElements) {
            fail(Status::size, argument, " is ", dims,
                 ", which is too large: an array has at most 2^56 elements");
        }
    }
}

int checkAxis(Index axis, const char* argument) {
    if (axis < 0 || axis >= maxDims)
        fail(Status::argument, argument, " is ", axis, ", but an axis is 0 to 3");
    return static_cast<int>(axis);
}

void checkRealFloating(Type type, const char* argument) {
    if (info(type).kind != core::Kind::real)
        fail(Status::type, argument, " is ", type, ", but must be real floating-point");
}

void checkNotEmpty(const Array& in, const char* argument, const char* wanted) {
    if (in.isEmpty()) fail(Status::argument, argument, " is empty, so it has no ", wanted);
}

void checkVector(const Array& in, const char* argument) {
    if (!in.isEmpty() && !vectorAxis(in.dims()))
        fail(Status::argument, argument, " is ", in.dims(), ", but must be a vector");
}

void checkKeysCover(const Array& keys, const Dims& values, int axis) {
    if (keys.elements() == values[axis] && (keys.isEmpty() || vectorAxis(keys.dims()))) return;
    fail(Status::argument, "keys is ", keys.dims(), ", but must be a vector as long as axis ", axis,
         " of vals, which is ", values);
}

void checkPositionsFit(Index count, const char* argument) {
    if (count > scalar::highest<scalar::u32>()) {
        fail(Status::size, argument, " needs ", count,
             " positions, but they are u32, so the limit is 2^32 - 1");
    }
}

std::optional<int> vectorAxis(const Dims& dims) {
    const int last = std::max(dims.rank() - 1, 0);
    return dims[last] == dims.elements() ? std::optional(last) : std::nullopt;
}

int firstLongAxis(const Dims& dims) {
    for (int axis = 0; axis < maxDims; ++axis) {
        if (dims[axis] > 1) return axis;
    }
    return 0;
}

core::Device* colocate(std::initializer_list<Array*> operands) {
    return colocate(std::span(operands.begin(), operands.size()));
}

core::Device* colocate(std::span<Array* const> operands) {
    core::Device* home = nullptr;
    bool areSpread = false;
    for (const Array* operand : operands) {
        core::Device* device = operand->device();
        if (home == nullptr) home = device;
        if (device == nullptr || device == home) continue;
        if (device->backendId() != home->backendId()) {
            fail(Status::backendMismatch, "the operands are on two backends, ", home->backend().name(),
                 " and ", device->backend().name(), "; move one with kiln::to");
        }
        areSpread = true;
    }
    if (!areSpread) return home;
    home = &core::device(home->backendId(), core::activeOrdinal(home->backendId()));
    for (Array* operand : operands) *operand = moveTo(*operand, *home);
    return home;
}

int axesToShow(const Dims& dims, int ndims) {
    int fewest = maxDims;
    while (fewest > 0 && dims[fewest - 1] == 1) --fewest;
    if (ndims == -1) return std::max(fewest, 1);
    if (ndims < fewest || ndims > maxDims)
        fail(Status::argument, "ndims is ", ndims, ", but in is ", dims, ", so it must be ", fewest,
             " to 4, or -1 for the fewest");
    return ndims;
}

Array moveTo(const Array& in, core::Device& device) {
    if (in.isEmpty() || in.device() == &device) return in;
    if (device.backendId() == core::BackendId::cpu) {
        Array out = Array::allocate(device, in.type(), in.dims());
        in.copyToHost(out.storage().data());
        return out;
    }
    if (in.device()->backendId() == core::BackendId::cpu) {
        return Array::copyOf(device, in.type(), in.dims(), in.contiguous().storage().data(),
                             core::Transfer::toDevice);
    }
    const auto staged = std::make_unique_for_overwrite<std::byte[]>(in.bytes());
    in.copyToHost(staged.get());
    return Array::copyOf(device, in.type(), in.dims(), staged.get(), core::Transfer::toDevice);
}

Array storedIfSmall(Array result, const Array& source) {
    constexpr Index smallPart = 16;
    if (result.elements() * smallPart <= source.elements()) result.evaluate();
    return result;
}

Scalar firstElement(const Array& in) {
    checkNotEmpty(in, "the array", "first element");
    scalar::c64 element{};
    in.device()->queue().copy(&element, in.storage().data(), sizeOf(in.type()), core::Transfer::toHost);
    return {in.type(), &element};
}

}  // namespace kiln::ops
