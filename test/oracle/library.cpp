#include "library.hpp"

#include <algorithm>
#include <cmath>
#include <complex>
#include <numbers>
#include <numeric>
#include <vector>

#include "small_matrices.hpp"

namespace kiln::oracle {
namespace {

using core::Index;
using core::MatrixForm;
using Number = std::complex<double>;

/// One matrix of a batch, copied out in double precision whatever its type.
class Matrix {
public:
    Matrix(Index rows, Index columns) : rows_(rows), columns_(columns), elements_(rows * columns) {}

    Matrix(const Matrices& batch, Index which, MatrixForm form = MatrixForm::plain)
        : Matrix(form == MatrixForm::plain ? batch.rows : batch.columns,
                 form == MatrixForm::plain ? batch.columns : batch.rows) {
        for (Index j = 0; j < batch.columns; ++j) {
            for (Index i = 0; i < batch.rows; ++i) {
                const auto [re, im] = core::Scalar(batch.type, batch.address(which, i, j)).as<scalar::c64>();
                (form == MatrixForm::plain ? (*this)(i, j) : (*this)(j, i)) = {
                    re, form == MatrixForm::adjoint ? -im : im};
            }
        }
    }

    void store(const Matrices& batch, Index which) const {
        core::dispatch(batch.type, [&]<class T>(T) {
            for (Index j = 0; j < columns_; ++j) {
                for (Index i = 0; i < rows_; ++i) {
                    const scalar::c64 value{(*this)(i, j).real(), (*this)(i, j).imag()};
                    *static_cast<T*>(batch.address(which, i, j)) = scalar::convert<T>(value);
                }
            }
        });
    }

    Index rows() const { return rows_; }
    Index columns() const { return columns_; }
    Number& operator()(Index i, Index j) { return elements_[i + j * rows_]; }
    Number operator()(Index i, Index j) const { return elements_[i + j * rows_]; }

    Matrix operator*(const Matrix& right) const {
        Matrix product(rows_, right.columns_);
        for (Index j = 0; j < right.columns_; ++j) {
            for (Index k = 0; k < columns_; ++k) {
                for (Index i = 0; i < rows_; ++i) product(i, j) += (*this)(i, k) * right(k, j);
            }
        }
        return product;
    }

    void subtractRow(Index i, Number factor, Index other) {
        for (Index j = 0; j < columns_; ++j) (*this)(i, j) -= factor * (*this)(other, j);
    }

private:
    Index rows_;
    Index columns_;
    std::vector<Number> elements_;
};

/// Multiplies columns of c by I - tau v v^H, where v is 1 in row k and column k of `packed` below it.
void reflect(const Matrix& packed, Index k, Number tau, Matrix& c, Index firstColumn = 0) {
    for (Index j = firstColumn; j < c.columns(); ++j) {
        Number projection = c(k, j);
        for (Index i = k + 1; i < c.rows(); ++i) projection += std::conj(packed(i, k)) * c(i, j);
        c(k, j) -= tau * projection;
        for (Index i = k + 1; i < c.rows(); ++i) c(i, j) -= tau * projection * packed(i, k);
    }
}

/// Makes the reflector whose adjoint turns column k, from the diagonal down, into one real number.
Number makeReflector(Matrix& a, Index k) {
    double below = 0;
    for (Index i = k + 1; i < a.rows(); ++i) below = std::hypot(below, std::abs(a(i, k)));
    const Number head = a(k, k);
    if (below == 0 && head.imag() == 0) return 0;

    const double image = -std::copysign(std::hypot(std::abs(head), below), head.real());
    for (Index i = k + 1; i < a.rows(); ++i) a(i, k) /= head - image;
    a(k, k) = image;
    return (image - head) / image;
}

void multiplyByQ(MatrixForm form, const Matrix& packed, const Matrix& tau, Matrix& c) {
    if (form == MatrixForm::plain) {
        for (Index k = tau.rows() - 1; k >= 0; --k) reflect(packed, k, tau(k, 0), c);
    } else {
        for (Index k = 0; k < tau.rows(); ++k) reflect(packed, k, std::conj(tau(k, 0)), c);
    }
}

void substitute(core::Triangle triangle, const Matrix& a, Matrix& b) {
    const auto rowAt = [&](Index step) { return triangle.upper ? a.rows() - 1 - step : step; };
    for (Index step = 0; step < a.rows(); ++step) {
        const Index i = rowAt(step);
        for (Index solved = 0; solved < step; ++solved) b.subtractRow(i, a(i, rowAt(solved)), rowAt(solved));
        if (triangle.unitDiagonal) continue;
        for (Index j = 0; j < b.columns(); ++j) b(i, j) /= a(i, i);
    }
}

/// The direct sum, for each line of `length` elements that lie `stride` apart in the column `in`.
Matrix transformAxis(const Matrix& in, Index length, Index stride, core::Direction direction) {
    const double turn = (direction == core::Direction::forward ? -2 : 2) * std::numbers::pi;
    std::vector<Number> roots(length);
    for (Index k = 0; k < length; ++k) {
        roots[k] = std::polar(1.0, turn * static_cast<double>(k) / static_cast<double>(length));
    }
    Matrix out(in.rows(), 1);
    for (Index at = 0; at < in.rows(); ++at) {
        const Index frequency = at / stride % length;
        for (Index k = 0; k < length; ++k) {
            out(at, 0) += in(at + (k - frequency) * stride, 0) * roots[k * frequency % length];
        }
    }
    return out;
}

/// Whether a sort puts `a` before `b`.
template <class T>
bool precedes(T a, T b, core::Order order, bool zerosTie) {
    if constexpr (scalar::isNarrow<T>) {
        return precedes(scalar::widened(a), scalar::widened(b), order, zerosTie);
    } else {
        if (std::isnan(a) || std::isnan(b)) return !std::isnan(a);
        if (order == core::Order::descending) std::swap(a, b);
        return a == b && !zerosTie ? std::signbit(a) && !std::signbit(b) : a < b;
    }
}

Number factor(const core::Scalar& value) {
    const auto parts = value.as<scalar::c64>();
    return {parts.re, parts.im};
}

/// Throws where a GPU would decline, or fault.
void checkLinear(MatrixForm formA, const Matrices& a, MatrixForm formB, const Matrices& b, const Matrices& c,
                 const core::Epilogue& epilogue) {
    using core::Type;
    const auto isAligned = [](const Matrices& batch) {
        const Index elements = batch.rows | batch.leading | batch.stride;
        return (reinterpret_cast<std::uintptr_t>(batch.data) | elements * sizeOf(batch.type)) % 16 == 0;
    };
    const bool isMet = isFp8(a.type) ? isFp8(b.type) && (a.type != Type::f8e5m2 || b.type != Type::f8e5m2) &&
                                           formA != MatrixForm::plain && formB == MatrixForm::plain &&
                                           isAligned(a) && isAligned(b) && isAligned(c) &&
                                           (sizeOf(c.type) == 2 || (c.type == Type::f32 && !epilogue.bias))
                                     : a.type == b.type && (c.type == a.type || c.type == Type::f32) &&
                                           !epilogue.scaleA && !epilogue.scaleB;
    if (!isMet || reinterpret_cast<std::uintptr_t>(epilogue.bias) % 16 != 0)
        core::fail(core::Status::internal, "tensor cores do not take these operands");
}

double activated(double x, core::Activation activation) {
    if (activation == core::Activation::relu) return x < 0 ? 0 : x;
    if (activation == core::Activation::identity) return x;
    return x / 2 * (1 + std::tanh(std::sqrt(2 / std::numbers::pi) * (x + 0.044715 * x * x * x)));
}

class TextbookLibrary final : public SmallMatrixLibrary {
public:
    explicit TextbookLibrary(TensorCores cores) : cores_(cores) {}

    bool multiplies(core::Type type) const override {
        return Library::multiplies(type) || type == core::Type::f16 ||
               (isNarrow(type) && cores_ == TensorCores::forAll);
    }
    bool hasLinear() const override { return true; }

    bool linear(MatrixForm formA, const Matrices& a, MatrixForm formB, const Matrices& b, const Matrices& c,
                const core::Epilogue& epilogue) override {
        if (!multiplies(a.type)) core::fail(core::Status::internal, "this device has no units for ", a.type);
        checkLinear(formA, a, formB, b, c, epilogue);
        double scale = epilogue.scale;
        for (const void* factor : {epilogue.scaleA, epilogue.scaleB})
            scale *= factor != nullptr ? *static_cast<const float*>(factor) : 1;
        const Matrix bias = epilogue.bias != nullptr
                                ? Matrix({c.type, const_cast<void*>(epilogue.bias), c.rows, 1, c.rows}, 0)
                                : Matrix(c.rows, 1);
        for (Index which = 0; which < c.count; ++which) {
            Matrix product = Matrix(a, which, formA) * Matrix(b, which, formB);
            for (Index j = 0; j < c.columns; ++j) {
                for (Index i = 0; i < c.rows; ++i)
                    product(i, j) =
                        activated((scale * product(i, j) + bias(i, 0)).real(), epilogue.activation);
            }
            product.store(c, which);
        }
        return true;
    }

    void gemm(MatrixForm formA, const Matrices& a, MatrixForm formB, const Matrices& b, const Matrices& c,
              const core::Blend& blend) override {
        for (Index which = 0; which < c.count; ++which) {
            const Matrix target(c, which);
            Matrix product = Matrix(a, which, formA) * Matrix(b, which, formB);
            for (Index j = 0; j < c.columns; ++j) {
                for (Index i = 0; i < c.rows; ++i) {
                    product(i, j) *= factor(blend.alpha);
                    if (blend.readsTarget()) product(i, j) += factor(blend.beta) * target(i, j);
                }
            }
            product.store(c, which);
        }
    }

    void geqrf(const Matrices& a, const Matrices& tau) override {
        for (Index which = 0; which < a.count; ++which) {
            Matrix packed(a, which);
            Matrix factors(tau.rows, 1);
            for (Index k = 0; k < tau.rows; ++k) {
                factors(k, 0) = makeReflector(packed, k);
                reflect(packed, k, std::conj(factors(k, 0)), packed, k + 1);
            }
            packed.store(a, which);
            factors.store(tau, which);
        }
    }

    void orgqr(const Matrices& a, const Matrices& tau) override {
        for (Index which = 0; which < a.count; ++which) {
            Matrix q(a.rows, a.columns);
            for (Index k = 0; k < a.columns; ++k) q(k, k) = 1;
            multiplyByQ(MatrixForm::plain, {a.block(0, 0, a.rows, tau.rows), which}, {tau, which}, q);
            q.store(a, which);
        }
    }

    void ormqr(MatrixForm form, const Matrices& a, const Matrices& tau, const Matrices& c) override {
        for (Index which = 0; which < a.count; ++which) {
            Matrix product(c, which);
            multiplyByQ(form, {a, which}, {tau, which}, product);
            product.store(c, which);
        }
    }

    void trsm(core::Triangle triangle, MatrixForm form, const Matrices& a, const Matrices& b) override {
        if (form != MatrixForm::plain) triangle.upper = !triangle.upper;
        for (Index which = 0; which < a.count; ++which) {
            Matrix x(b, which);
            substitute(triangle, {a, which, form}, x);
            x.store(b, which);
        }
    }

    void orderRows(const Matrices& swaps, const Matrices& order) override {
        for (Index which = 0; which < order.count; ++which) {
            int* rows = order.at<int>(which);
            std::iota(rows, rows + order.rows, 0);
            for (Index k = 0; k < swaps.rows; ++k) std::swap(rows[k], rows[swaps.at<int>(which)[k] - 1]);
        }
    }

    void sort(const core::Lines& lines, core::Order order, const void* in, void* out,
              scalar::u32* positions) override {
        core::dispatchSortable(lines.type, [&]<class T>(T) {
            std::vector<Index> from(lines.length);
            for (Index first = 0; first < lines.length * lines.count; first += lines.length) {
                const T* line = static_cast<const T*>(in) + first;
                std::iota(from.begin(), from.end(), 0);
                std::stable_sort(from.begin(), from.end(), [&](Index a, Index b) {
                    return precedes(line[a], line[b], order, positions != nullptr);
                });
                for (Index i = 0; i < lines.length; ++i) static_cast<T*>(out)[first + i] = line[from[i]];
                if (positions != nullptr) std::copy(from.begin(), from.end(), positions + first);
            }
        });
    }

    void fft(const core::Transform& transform, const void* in, void* out) override {
        const auto& [type, dims, rank, direction] = transform;
        if (!isComplex(type)) return Library::fft(transform, in, out);
        Matrix values({type, const_cast<void*>(in), dims.elements(), 1, dims.elements()}, 0);
        for (int axis = 0; axis < rank; ++axis)
            values = transformAxis(values, dims[axis], dims.denseStrides()[axis], direction);
        values.store({type, out, dims.elements(), 1, dims.elements()}, 0);
    }

private:
    TensorCores cores_;
};

}  // namespace

std::unique_ptr<core::Library> makeLibrary(TensorCores cores) {
    return std::make_unique<TextbookLibrary>(cores);
}

}  // namespace kiln::oracle
