#include "ops/linear.hpp"

#include <numbers>

#include "core/graph.hpp"
#include "ops/blas.hpp"
#include "ops/operators.hpp"
#include "ops/rearrange.hpp"

namespace kiln::ops {
namespace {

using core::Activation;
using core::Epilogue;

/// From this size on, copying operands that are not aligned costs less than the slower kernel would.
constexpr Index worthAligning = 512;

void checkFactor(const Array& factor, const char* argument) {
    if (factor.isEmpty()) return;
    checkRealFloating(factor.type(), argument);
    if (factor.elements() > 1)
        fail(Status::size, argument, " is ", factor.dims(), ", but must be one element");
}

void checkBias(const Array& bias, const Dims& dims) {
    if (bias.isEmpty()) return;
    checkRealFloating(bias.type(), "bias");
    for (int axis = 0; axis < maxDims; ++axis) {
        if (bias.dims()[axis] != 1 && bias.dims()[axis] != dims[axis])
            fail(Status::size, "bias is ", bias.dims(), ", which does not stretch to the product's ", dims);
    }
}

Array activated(const Array& x, Activation activation) {
    switch (activation) {
        case Activation::relu: return replaced(x, x < 0, 0);
        case Activation::gelu: {
            // (1 + tanh(u)) / 2 is sigmoid(2u), which does not cancel below 0.
            constexpr double factor = 2 * std::numbers::sqrt2 * std::numbers::inv_sqrtpi;
            return x * unary(Op::sigmoid, x * (factor + factor * 0.044715 * (x * x)));
        }
        case Activation::sigmoid: return unary(Op::sigmoid, x);
        case Activation::tanh: return unary(Op::tanh, x);
        case Activation::identity: break;
    }
    return x;
}

/// All that follows the product and the scale from the host.
Array finished(Array product, const Linear& layer) {
    for (const Array& factor : {layer.scaleA, layer.scaleB}) {
        if (!factor.isEmpty()) product = product * cast(factor, product.type());
    }
    if (!layer.bias.isEmpty()) product = product + cast(layer.bias, product.type());
    return cast(activated(product, layer.activation), *layer.type);
}

/// The array, or a copy of it that is aligned and padded with zeros.
Array aligned(const Array& in, Index rows, Index columns) {
    if (in.dims()[0] != rows || in.dims()[1] != columns) return resized(in, rows, columns);
    const core::Storage storage = in.storage();
    auto bytes = reinterpret_cast<std::uintptr_t>(storage.data());
    for (int axis = 1; axis < maxDims; ++axis)
        bytes |= in.dims()[axis] > 1 ? storage.layout.strides[axis] * sizeOf(in.type()) : 0;
    return bytes % Epilogue::alignment == 0 ? in : in.copy();
}

/// Operands as a library's `linear` takes them.
class TensorProduct {
public:
    TensorProduct(Array a, Array b, const Linear& layer, const Dims& dims)
        : a_(std::move(a)), b_(std::move(b)), layer_(layer), dims_(dims), rows_(dims[0]) {
        const Index inner = a_.dims()[formA_ == MatrixForm::plain ? 1 : 0];
        const bool isLarge = std::min({dims[0], dims[1], inner}) >= worthAligning;
        if (isFp8(a_.type())) {
            if (std::exchange(formA_, MatrixForm::transposed) == MatrixForm::plain) a_ = transpose(a_);
            if (std::exchange(formB_, MatrixForm::plain) != MatrixForm::plain) b_ = transpose(b_);
        }
        if (isFp8(a_.type()) || (isLarge && (isNarrow(a_.type()) || layer.allowsTf32))) align(inner);
    }

    /// Whether the library could do all of the layer.
    bool canFuse() const {
        const Type type = *layer_.type;
        const bool hasBias = !layer_.bias.isEmpty();
        if (layer_.activation > Activation::gelu) return false;
        // cuBLASLt's has a rough tanh.
        if (layer_.activation == Activation::gelu && type == Type::f32 && !layer_.allowsTf32) return false;
        if (hasBias && layer_.bias.dims() != Dims(dims_[0])) return false;
        if (isFp8(a_.type())) return sizeOf(type) == 2 || (type == Type::f32 && !hasBias);
        return layer_.scaleA.isEmpty() && layer_.scaleB.isEmpty() && (type == a_.type() || type == Type::f32);
    }

    std::optional<Array> fused() const {
        const auto factor = [](const Array& in) {
            return in.isEmpty() ? core::Storage{} : aligned(cast(in, Type::f32), 1, 1).storage();
        };
        const core::Storage scaleA = factor(layer_.scaleA);
        const core::Storage scaleB = factor(layer_.scaleB);
        const core::Storage bias =
            layer_.bias.isEmpty() ? core::Storage{}
                                  : aligned(cast(layer_.bias, *layer_.type), rows_, 1).contiguous().storage();
        return run(*layer_.type, {.scaleA = scaleA.data(),
                                  .scaleB = scaleB.data(),
                                  .bias = bias.data(),
                                  .activation = layer_.activation});
    }

    /// With the scale from the host alone.
    std::optional<Array> inF32() const { return run(Type::f32, {}); }

private:
    void align(Index inner) {
        const Index step = Epilogue::alignment / static_cast<Index>(sizeOf(a_.type()));
        const auto padded = [&](Index extent) { return core::roundUp(extent, step); };
        rows_ = padded(rows_);
        a_ = formA_ == MatrixForm::plain ? aligned(a_, rows_, padded(inner))
                                         : aligned(a_, padded(inner), rows_);
        columns_ = formB_ == MatrixForm::plain ? columns_ : padded(columns_);
        b_ = formB_ == MatrixForm::plain ? aligned(b_, padded(inner), columns_)
                                         : aligned(b_, columns_, padded(inner));
    }

    std::optional<Array> run(Type type, Epilogue epilogue) const {
        epilogue.scale = static_cast<float>(layer_.scale);
        epilogue.allowsTf32 = layer_.allowsTf32;
        const Array product = Array::allocate(*a_.device(), type, Dims(rows_, columns_, dims_[2], dims_[3]));
        bool isDone = true;
        forEachBatch(a_, b_, product,
                     [&](const core::Matrices& a, const core::Matrices& b, const core::Matrices& c) {
                         isDone = isDone && libraryOf(product).linear(formA_, a, formB_, b, c, epilogue);
                     });
        if (!isDone) return std::nullopt;
        return product.dims() == dims_ ? product : block(product, 0, 0, dims_[0], dims_[1]);
    }

    Array a_;
    Array b_;
    const Linear& layer_;
    MatrixForm formA_ = layer_.formA;
    MatrixForm formB_ = layer_.formB;
    Dims dims_;
    /// Of the product, with its padding.
    Index rows_;
    Index columns_ = dims_[1];
};

/// Each widening is exact.
std::optional<Array> onTensorCores(const Array& a, const Array& b, const Linear& layer, const Dims& dims) {
    const core::Library& library = libraryOf(a);
    Type wider = promote(a.type(), b.type());
    if (!library.hasLinear() || wider == Type::f64) return std::nullopt;
    const bool keepsFp8 =
        isFp8(a.type()) && isFp8(b.type()) && wider != Type::f8e5m2 && library.multiplies(a.type());
    if (isFp8(wider)) wider = Type::f16;
    if (!library.multiplies(wider)) wider = Type::f32;

    const TensorProduct product(keepsFp8 ? a : cast(a, wider), keepsFp8 ? b : cast(b, wider), layer, dims);
    if (auto result = product.canFuse() ? product.fused() : std::nullopt) return result;
    if (const auto sums = product.inF32()) return finished(*sums, layer);
    return keepsFp8 ? onTensorCores(cast(a, Type::f16), cast(b, Type::f16), layer, dims) : std::nullopt;
}

}  // namespace

Array linear(Array a, Array b, Linear layer) {
    checkRealFloating(a.type(), "a");
    checkRealFloating(b.type(), "b");
    const Type promoted = promote(a.type(), b.type());
    const Type type = layer.type.value_or(isFp8(a.type()) && isFp8(b.type()) ? Type::bf16 : promoted);
    checkRealFloating(type, "type");
    const Dims dims = productDims(a.dims(), b.dims(), layer.formA, layer.formB, {"a", "b"});
    checkFactor(layer.scaleA, "scaleA");
    checkFactor(layer.scaleB, "scaleB");
    if (dims.elements() == 0) return Array::empty(type, dims);
    checkBias(layer.bias, dims);

    core::Device* device = colocate({&a, &b, &layer.bias, &layer.scaleA, &layer.scaleB});
    layer.type = type;
    if (sizeOf(type) == 2) layer.bias = cast(layer.bias, type);
    const Type summed = computedIn(promoted);
    if (a.isEmpty()) {  // sums of no terms
        const Scalar zero = Scalar(0).as(summed);
        return finished(device ? core::graph::constant(*device, zero, dims) : constant(zero, dims), layer);
    }
    if (auto result = onTensorCores(a, b, layer, dims)) return *result;
    return finished(matmul(cast(a, summed), cast(b, summed), layer.formA, layer.formB, Scalar(layer.scale)),
                    layer);
}

}  // namespace kiln::ops
