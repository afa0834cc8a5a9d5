// af/blas.h
#include <limits>
#include <span>

#include "api/cpp/call.hpp"

using namespace kiln;
using namespace kiln::api;

namespace af {
namespace {

using Chain = std::span<const array>;

/// Where to cut a chain of products so that it takes the fewest multiplications.
struct Cut {
    std::size_t position;
    double cost;
};

Cut cheapestCut(Chain chain) {
    if (chain.size() == 1) return {0, 0};
    Cut best{1, std::numeric_limits<double>::infinity()};
    if (chain.size() == 2 && chain[0].issparse() && chain[1].issparse())
        return best;  // There is no such product.
    for (std::size_t i = 1; i < chain.size(); ++i) {
        const double last = static_cast<double>(chain.front().dims()[0]) *
                            static_cast<double>(chain[i].dims()[0]) *
                            static_cast<double>(chain.back().dims()[1]);
        const double cost = cheapestCut(chain.first(i)).cost + cheapestCut(chain.subspan(i)).cost + last;
        if (cost <= best.cost) best = {i, cost};
    }
    return best;
}

array multiply(Chain chain) {
    if (chain.size() == 1) return chain.front();
    const std::size_t cut = cheapestCut(chain).position;
    array left = multiply(chain.first(cut));
    array right = multiply(chain.subspan(cut));
    // A product of bytes is f32, which the operand beside it has to match.
    if (cut == 1 && chain.size() > 2 && getSizeOf(left.type()) == 1 && chain[1].type() == left.type())
        left = left.as(f32);
    if (cut > 1 && getSizeOf(right.type()) == 1 && chain[0].type() == right.type()) right = right.as(f32);
    return matmul(left, right);
}

/// A message about a partial product would name shapes that the user never gave.
void checkShapes(Chain chain) {
    for (std::size_t second = 1; second < chain.size(); ++second) {
        for (std::size_t first = 0; first < second; ++first) {
            const Dims& left = contentsOf(chain[first]).dims();
            const Dims& right = contentsOf(chain[second]).dims();
            const auto refuse = [&](Status status, const char* what) {
                fail(status, what, " differ: ", "abcd"[first], " is ", left, ", ", "abcd"[second], " is ",
                     right);
            };
            for (const int axis : {2, 3}) {
                if (left[axis] != right[axis] && left[axis] != 1 && right[axis] != 1)
                    refuse(Status::batch, "batches");
            }
            if (first + 1 == second && left[1] != right[0]) refuse(Status::size, "inner sizes");
        }
    }
}

array checkAndMultiply(Chain chain) {
    checked("matmul", [&] { checkShapes(chain); });
    return multiply(chain);
}

}  // namespace

array matmul(const array& lhs, const array& rhs, matProp optLhs, matProp optRhs) {
    return MAKE(af_matmul, lhs, rhs, optLhs, optRhs);
}
array matmulNT(const array& lhs, const array& rhs) {
    return MAKE(af_matmul, lhs, rhs, AF_MAT_NONE, AF_MAT_TRANS);
}
array matmulTN(const array& lhs, const array& rhs) {
    return MAKE(af_matmul, lhs, rhs, AF_MAT_TRANS, AF_MAT_NONE);
}
array matmulTT(const array& lhs, const array& rhs) {
    return MAKE(af_matmul, lhs, rhs, AF_MAT_TRANS, AF_MAT_TRANS);
}

array matmul(const array& a, const array& b, const array& c) { return checkAndMultiply(std::array{a, b, c}); }

array matmul(const array& a, const array& b, const array& c, const array& d) {
    return checkAndMultiply(std::array{a, b, c, d});
}

array dot(const array& lhs, const array& rhs, matProp optLhs, matProp optRhs) {
    return MAKE(af_dot, lhs, rhs, optLhs, optRhs);
}

template <class T>
T dot(const array& lhs, const array& rhs, matProp optLhs, matProp optRhs) {
    cdouble product;
    CALL(af_dot_all(&product.real, &product.imag, toC(lhs), toC(rhs), optLhs, optRhs));
    return fromScalar<T>(toScalar(product));
}

#define INSTANTIATE(T) template AFAPI T dot<T>(const array&, const array&, matProp, matProp);
NUMBER_TYPES(INSTANTIATE)

array transpose(const array& in, bool conjugate) { return MAKE(af_transpose, in, conjugate); }
void transposeInPlace(array& in, bool conjugate) { CALL(af_transpose_inplace(&handleOf(in), conjugate)); }

}  // namespace af

af::array kiln::linear(const af::array& a, const af::array& b, const af::array& bias,
                       kiln_activation activation, const LinearOptions& options) {
    return af::array(api::query("kiln::linear", kiln_linear, a, b, bias, activation, options.formA,
                                options.formB, options.scale, options.scaleA, options.scaleB, options.type,
                                options.tf32));
}
