#include "backend/cuda/library/linear.hpp"

#include <bit>

#include "backend/cuda/library/blas.hpp"

namespace kiln::cuda {
namespace {

using core::Activation;
using core::Matrices;
using core::MatrixForm;

template <class Descriptor, class Attribute, class Value>
void set(cublasStatus_t (*setter)(Descriptor*, Attribute, const void*, std::size_t), Descriptor& descriptor,
         Attribute attribute, const Value& value) {
    checkBlas(setter(&descriptor, attribute, &value, sizeof value), "description of a product");
}

cublasLtMatrixLayoutOpaque_t layoutOf(const Matrices& batch) {
    cublasLtMatrixLayoutOpaque_t layout{};
    checkBlas(
        cublasLtMatrixLayoutInit(&layout, dataType(batch.type), batch.rows, batch.columns, batch.leading),
        "description of a matrix");
    if (batch.count == 1) return layout;
    const auto count = core::narrow<std::int32_t>(batch.count, "a batch of cuBLASLt");
    set(cublasLtMatrixLayoutSetAttribute, layout, CUBLASLT_MATRIX_LAYOUT_BATCH_COUNT, count);
    set(cublasLtMatrixLayoutSetAttribute, layout, CUBLASLT_MATRIX_LAYOUT_STRIDED_BATCH_OFFSET, batch.stride);
    return layout;
}

cublasLtMatmulDescOpaque_t productOf(MatrixForm formA, MatrixForm formB, const core::Epilogue& epilogue,
                                     core::Type operands) {
    cublasLtMatmulDescOpaque_t product{};
    const bool usesTf32 = epilogue.allowsTf32 && operands == core::Type::f32;
    checkBlas(cublasLtMatmulDescInit(&product, usesTf32 ? CUBLAS_COMPUTE_32F_FAST_TF32 : CUBLAS_COMPUTE_32F,
                                     CUDA_R_32F),
              "description of a product");
    const auto describe = [&](cublasLtMatmulDescAttributes_t attribute, const auto& value) {
        set(cublasLtMatmulDescSetAttribute, product, attribute, value);
    };
    describe(CUBLASLT_MATMUL_DESC_TRANSA, operation(formA, operands));
    describe(CUBLASLT_MATMUL_DESC_TRANSB, operation(formB, operands));
    std::uint32_t steps = 0;
    if (epilogue.bias != nullptr) steps |= CUBLASLT_EPILOGUE_BIAS;
    if (epilogue.activation == Activation::relu) steps |= CUBLASLT_EPILOGUE_RELU;
    if (epilogue.activation == Activation::gelu) steps |= CUBLASLT_EPILOGUE_GELU;
    if (steps != 0) describe(CUBLASLT_MATMUL_DESC_EPILOGUE, steps);
    if (epilogue.bias != nullptr) describe(CUBLASLT_MATMUL_DESC_BIAS_POINTER, epilogue.bias);
    if (epilogue.scaleA != nullptr) describe(CUBLASLT_MATMUL_DESC_A_SCALE_POINTER, epilogue.scaleA);
    if (epilogue.scaleB != nullptr) describe(CUBLASLT_MATMUL_DESC_B_SCALE_POINTER, epilogue.scaleB);
    return product;
}

/// Of every column of every matrix, up to the 256 bytes that the library would assume.
std::uint32_t alignmentOf(const Matrices& batch) {
    const std::uintptr_t bytes = reinterpret_cast<std::uintptr_t>(batch.data) |
                                 (batch.leading | batch.stride) * sizeOf(batch.type) | 256U;
    return 1U << std::countr_zero(bytes);
}

cublasLtMatmulPreferenceOpaque_t preferenceFor(const Matrices& a, const Matrices& b, const Matrices& c) {
    cublasLtMatmulPreferenceOpaque_t preference{};
    checkBlas(cublasLtMatmulPreferenceInit(&preference), "description of a product");
    const auto prefer = [&](cublasLtMatmulPreferenceAttributes_t attribute, auto value) {
        set(cublasLtMatmulPreferenceSetAttribute, preference, attribute, value);
    };
    prefer(CUBLASLT_MATMUL_PREF_MAX_WORKSPACE_BYTES, blasWorkspaceBytes);  // It takes only what it needs.
    // The other schemes keep partial sums in the type of the result.
    prefer(CUBLASLT_MATMUL_PREF_REDUCTION_SCHEME_MASK, std::uint32_t{CUBLASLT_REDUCTION_SCHEME_COMPUTE_TYPE});
    prefer(CUBLASLT_MATMUL_PREF_MIN_ALIGNMENT_A_BYTES, alignmentOf(a));
    prefer(CUBLASLT_MATMUL_PREF_MIN_ALIGNMENT_B_BYTES, alignmentOf(b));
    prefer(CUBLASLT_MATMUL_PREF_MIN_ALIGNMENT_C_BYTES, alignmentOf(c));
    prefer(CUBLASLT_MATMUL_PREF_MIN_ALIGNMENT_D_BYTES, alignmentOf(c));
    return preference;
}

}  // namespace

Linear::Linear(const Context& context) : context_(context) {
    cublasLtHandle_t handle = nullptr;
    checkBlas(context.retrying([&] { return cublasLtCreate(&handle); }), "start");
    handle_.reset(handle);
}

bool Linear::run(MatrixForm formA, const Matrices& a, MatrixForm formB, const Matrices& b, const Matrices& c,
                 const core::Epilogue& epilogue) {
    auto product = productOf(formA, formB, epilogue, a.type);
    auto layoutA = layoutOf(a);
    auto layoutB = layoutOf(b);
    auto layoutC = layoutOf(c);
    auto preference = preferenceFor(a, b, c);
    cublasLtMatmulHeuristicResult_t best{};
    int found = 0;
    cublasStatus_t status = cublasLtMatmulAlgoGetHeuristic(handle_.get(), &product, &layoutA, &layoutB,
                                                           &layoutC, &layoutC, &preference, 1, &best, &found);
    if (status == CUBLAS_STATUS_SUCCESS && found == 0) return false;
    if (status == CUBLAS_STATUS_SUCCESS) {
        const core::Workspace work = context_.services.workspace(best.workspaceSize);
        const float zero = 0;
        status = cublasLtMatmul(handle_.get(), &product, &epilogue.scale, a.data, &layoutA, b.data, &layoutB,
                                &zero, c.data, &layoutC, c.data, &layoutC, &best.algo, work.get(),
                                best.workspaceSize, context_.stream);
    }
    if (status == CUBLAS_STATUS_NOT_SUPPORTED) return false;
    checkBlas(status, "cublasLtMatmul");
    return true;
}

}  // namespace kiln::cuda
