#include "ops/user_kernel.hpp"

#include <limits>

#include "core/runtime.hpp"
#include "ops/matrices.hpp"

namespace kiln::ops {
namespace {

using core::concat;
using core::KernelParameter;
using core::ValueShape;
using Kind = ValueShape::Kind;

constexpr core::BackendId cuda = core::BackendId::cuda;
/// Of CUDA's widest loads. A kernel may cast any pointer to such a type.
constexpr std::size_t alignment = 16;

core::Device& activeGpu() {
    try {
        core::backend(cuda);
    } catch (const core::Error& reason) {
        fail(Status::notSupported, "CUDA kernels are not supported here: ", reason.what());
    }
    return core::device(cuda, core::activeOrdinal(cuda));
}

std::string spell(const ValueShape& shape) {
    constexpr std::array kinds{"a value", "an integer", "a floating-point number", "a pointer"};
    const char* kind = kinds[static_cast<std::size_t>(shape.kind)];
    return shape.kind == Kind::pointer
               ? kind
               : concat(kind, " of ", shape.size, shape.size > 1 ? " bytes" : " byte");
}

/// A struct may hold several elements, and an integer the bits of a narrow one.
bool suits(Type type, const ValueShape& pointee) {
    if (pointee.kind == Kind::other) return true;
    if (pointee.kind == Kind::pointer) return sizeOf(type) == pointee.size && !isFloating(type);
    const bool isFloat = isFloating(type) && !isNarrow(type);
    return sizeOf(info(type).part) == pointee.size && isFloat == (pointee.kind == Kind::floating);
}

void check(const ArrayArgument& argument, const KernelParameter& parameter, std::size_t number) {
    const Array& array = *argument.array;
    if (parameter.shape.kind != Kind::pointer)
        fail(Status::argument, "argument ", number, " is an array, but the kernel takes ",
             spell(parameter.shape));
    if (array.isEmpty()) return;
    if (!suits(array.type(), parameter.pointee)) {
        fail(Status::type, "argument ", number, " is an array of ", array.type(),
             ", but the kernel takes a pointer to ", spell(parameter.pointee));
    }
    if (parameter.mayWrite && !argument.mayChange) {
        fail(Status::argument, "argument ", number,
             " is const, a temporary or a part of an array, so the kernel", " must take a pointer to const");
    }
    if (array.device()->backendId() != cuda) {
        fail(Status::backendMismatch, "argument ", number, " is on the ", array.device()->backend().name(),
             " backend; kiln::to moves it to CUDA");
    }
}

void check(const ValueArgument& argument, const KernelParameter& parameter, std::size_t number) {
    const ValueShape& given = argument.shape;
    const ValueShape& taken = parameter.shape;
    const bool kindsDiffer =
        given.kind != taken.kind && given.kind != Kind::other && taken.kind != Kind::other;
    if (given.size == taken.size && !kindsDiffer) return;
    fail(given.size != taken.size ? Status::size : Status::type, "argument ", number, " is ", spell(given),
         ", but the kernel takes ", spell(taken));
}

std::array<unsigned, 3> extentsOf(const Dims& dims, const Dims& most, Index least, const char* name) {
    for (int axis = 0; axis < maxDims; ++axis) {
        if (dims[axis] < least || dims[axis] > most[axis])
            fail(Status::size, name, " is ", dims, ", but its extents must be from ", least, " up to ", most);
    }
    return {static_cast<unsigned>(dims[0]), static_cast<unsigned>(dims[1]), static_cast<unsigned>(dims[2])};
}

/// That of the arrays, or the active one if they are on several.
core::Device& deviceFor(std::span<const Argument> arguments) {
    core::Device* device = nullptr;
    for (const Argument& argument : arguments) {
        const auto* given = std::get_if<ArrayArgument>(&argument);
        core::Device* its = given != nullptr ? given->array->device() : nullptr;
        if (its == nullptr || its->backendId() != cuda) continue;
        if (device != nullptr && device != its) return activeGpu();
        device = its;
    }
    return device != nullptr ? *device : activeGpu();
}

void checkArguments(std::span<const KernelParameter> parameters, std::span<const Argument> arguments) {
    if (arguments.size() != parameters.size())
        fail(Status::argument, "the kernel takes ", parameters.size(), " arguments, but was given ",
             arguments.size());
    for (std::size_t i = 0; i < arguments.size(); ++i)
        std::visit([&](const auto& argument) { check(argument, parameters[i], i + 1); }, arguments[i]);
}

}  // namespace

CudaKernel::CudaKernel(core::KernelSource source) : source_(std::move(source)) { compiledFor(activeGpu()); }

const core::UserKernel& CudaKernel::compiledFor(core::Device& device) {
    const std::scoped_lock lock(mutex_);
    auto& kernel = compiled_[&device];
    if (!kernel) kernel = device.queue().library().compile(source_);
    return *kernel;
}

void CudaKernel::launch(const Dims& grid, const Dims& block, std::size_t sharedBytes,
                        std::span<const Argument> arguments) {
    constexpr Index largestInt = std::numeric_limits<int>::max();
    const core::KernelGrid shape{extentsOf(grid, Dims(largestInt, 65535, 65535), 0, "grid"),
                                 extentsOf(block, Dims(1024, 1024, 64), 1, "block"),
                                 static_cast<unsigned>(std::min<std::size_t>(sharedBytes, largestInt))};
    core::Device& device = deviceFor(arguments);
    const core::UserKernel& kernel = compiledFor(device);
    checkArguments(kernel.parameters, arguments);
    if (grid.elements() == 0) return;

    // Outputs first, and none is held meanwhile: an array that is passed twice is then one block of memory.
    for (std::size_t i = 0; i < arguments.size(); ++i) {
        const auto* given = std::get_if<ArrayArgument>(&arguments[i]);
        if (given == nullptr || given->array->isEmpty() || !kernel.parameters[i].mayWrite) continue;
        Array& array = *given->array;
        if (array.device() != &device) array = moveTo(array, device);
        array.makeWritable();
        if (!isDenseAndAligned(array, alignment)) array = array.copy();
    }
    std::vector<core::Storage> held;
    std::vector<core::KernelArgument> passed(arguments.size());
    for (std::size_t i = 0; i < arguments.size(); ++i) {
        if (const auto* value = std::get_if<ValueArgument>(&arguments[i])) {
            const auto* bytes = static_cast<const std::byte*>(value->bytes);
            passed[i].bytes.assign(bytes, bytes + value->shape.size);
            continue;
        }
        const Array array = moveTo(*std::get<ArrayArgument>(arguments[i]).array, device);
        held.push_back(isDenseAndAligned(array, alignment) ? array.storage() : array.copy().storage());
        passed[i].array = held.back().data();
    }
    device.queue().library().launch(kernel, shape, passed);
}

}  // namespace kiln::ops
