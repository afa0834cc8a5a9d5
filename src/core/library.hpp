// The calls that a backend hands to tuned libraries or to kernels written by hand: BLAS, LAPACK, sorts,
// Fourier transforms, sparse products and filters.
#pragma once

#include <cstddef>
#include <cstdint>
#include <memory>
#include <span>
#include <tuple>
#include <utility>

#include "core/error.hpp"
#include "core/scalar/filters.hpp"
#include "core/shape.hpp"
#include "core/sort_key.hpp"
#include "core/type.hpp"
#include "core/user_kernel.hpp"

namespace kiln::core {

/// A batch of column-major matrices of one shape in device memory. Distances are in elements.
struct Matrices {
    Type type;
    void* data;
    Index rows;
    Index columns;
    /// From one column to the next; at least `rows`.
    Index leading;
    Index count = 1;
    /// From one matrix to the next. An input of `gemm` may repeat one matrix with 0.
    Index stride = 0;

    void* address(Index matrix, Index row = 0, Index column = 0) const {
        const Index offset = matrix * stride + column * leading + row;
        return static_cast<std::byte*>(data) + offset * static_cast<Index>(sizeOf(type));
    }

    template <class T>
    T* at(Index matrix) const {
        return static_cast<T*>(address(matrix));
    }

    /// The same part of every matrix.
    Matrices block(Index row, Index column, Index rowCount, Index columnCount) const {
        return {type, address(0, row, column), rowCount, columnCount, leading, count, stride};
    }
};

/// The matrix itself, its transpose or its conjugate transpose. For a real type the last two are the same.
enum class MatrixForm : std::uint8_t { plain, transposed, adjoint };

/// How a product enters its target: as alpha times itself plus beta times what is there.
struct Blend {
    Scalar alpha{1.0F};
    Scalar beta{0.0F};

    /// Otherwise the target may hold anything, NaN included.
    bool readsTarget() const {
        const auto factor = beta.as<scalar::c64>();
        return factor.re != 0 || factor.im != 0;
    }
};

/// The values are those of kiln_activation.
enum class Activation : std::uint8_t { identity, relu, gelu, sigmoid, tanh };

/// What becomes of a product before it is rounded to its target: activation(scales * product + bias).
struct Epilogue {
    /// That which tensor cores want of addresses, and of the distances between columns and between matrices.
    static constexpr Index alignment = 16;

    float scale = 1;
    /// Null, or one more factor each, an f32. Only with fp8.
    const void* scaleA = nullptr;
    const void* scaleB = nullptr;
    /// Null, or an aligned column in the type of the target. With fp8, that is not f32.
    const void* bias = nullptr;
    /// The identity, ReLU or GELU.
    Activation activation = Activation::identity;
    bool allowsTf32 = false;
};

/// The part of a square matrix that is read. The rest counts as zero.
struct Triangle {
    bool upper = true;
    /// The diagonal is not read either, and counts as ones.
    bool unitDiagonal = false;
};

enum class Order : bool { ascending, descending };

/// Dense runs of one length that follow each other without gaps.
struct Lines {
    Type type;
    Index length;
    Index count;
};

enum class Direction : bool { forward, inverse };

/// Dense arrays that are transformed along their first `rank` axes, 1 to 3. The rest are a batch.
struct Transform {
    /// These two are the signal's. The spectrum of a real one has only the first half of axis 0, and one
    /// more.
    Type type;
    Dims dims;
    int rank;
    Direction direction = Direction::forward;

    bool operator==(const Transform&) const = default;

    Index length() const { return dims.denseStrides()[rank]; }
    Index count() const { return dims.elements() / length(); }
    Type spectrumType() const { return promote(type, Type::c32); }
    Dims spectrumDims() const { return isComplex(type) ? dims : dims.with(0, dims[0] / 2 + 1); }
};

/// Each output is the one of a given rank in a window of a dense array, which begins at its coordinates.
struct RankFilter {
    /// From so many rows on, sliding a sorted window is quicker than sorting each afresh.
    static constexpr Index longWindow = 128;

    Type type;
    Dims in;
    /// Along axes 0 and 1.
    Dims window;
    /// From 0, in the order of an ascending sort.
    Index rank;

    Dims out() const { return Dims(in[0] - window[0] + 1, in[1] - window[1] + 1, in[2], in[3]); }
};

/// A matrix as compressed sparse rows. The indices are in range, and none comes twice in a row. Each of the
/// three arrays has this alignment.
struct SparseRows {
    static constexpr std::size_t alignment = 16;

    Type type;
    Index rows;
    Index columns;
    Index entries;
    const scalar::s32* offsets;
    const scalar::s32* indices;
    const void* values;
};

/// Calls are queued in order with the queue's other work, from any thread. No operand is empty, and the
/// matrices of one call agree in count and, unless it says otherwise, in type: f32, f64, c32 or c64.
/// Columns of s32, `tau` and eigenvectors are dense, with no gap between matrices. Where a call has
/// `outcomes`, it gives each matrix one s32: LAPACK's info, which is above 0 on failure. A size that the
/// library behind a call cannot take throws Status::notSupported.
class Library {
public:
    virtual ~Library() = default;

    /// c = alpha form(a) form(b) + beta c. Where `multiplies` says so, a and b may also be f16 or bf16, and
    /// so is c.
    virtual void gemm(MatrixForm /*formA*/, const Matrices& /*a*/, MatrixForm /*formB*/,
                      const Matrices& /*b*/, const Matrices& /*c*/, const Blend& /*blend*/ = {}) {
        missing("gemm");
    }
    /// Whether `gemm` takes this type as it is, or `linear` if it is fp8.
    virtual bool multiplies(Type type) const { return isFloating(type) && !isNarrow(type); }

    /// c = epilogue(form(a) form(b)), summed in f32. Either a and b have one type, f16, bf16 or f32, and c
    /// has that or f32. Or they are fp8, not both e5m2, and c is f16, bf16 or f32; then only a is transposed,
    /// and all three are aligned and have columns of a multiple of the alignment. Returns false, with nothing
    /// queued, if the library has no kernel for it.
    virtual bool linear(MatrixForm /*formA*/, const Matrices& /*a*/, MatrixForm /*formB*/,
                        const Matrices& /*b*/, const Matrices& /*c*/, const Epilogue& /*epilogue*/) {
        missing("linear");
    }
    virtual bool hasLinear() const { return false; }

    /// Sets the BLAS library's mode of arithmetic, in that library's own numbers.
    virtual void setMathMode(int /*mode*/) { missing("setMathMode"); }

    /// Overwrites `a` with R and the reflectors whose product is Q, and the column `tau` with their factors.
    virtual void geqrf(const Matrices& /*a*/, const Matrices& /*tau*/) { missing("geqrf"); }
    /// Overwrites `a`, whose first columns hold a reflector for each row of `tau`, with that much of Q.
    virtual void orgqr(const Matrices& /*a*/, const Matrices& /*tau*/) { missing("orgqr"); }
    /// c = form(Q) c, plain or adjoint. `a` has a column for each reflector, and may serve as scratch space
    /// until the call is over.
    virtual void ormqr(MatrixForm /*form*/, const Matrices& /*a*/, const Matrices& /*tau*/,
                       const Matrices& /*c*/) {
        missing("ormqr");
    }

    /// How many rows to give each slice in `triangularize`: at least twice as many as it leaves. 0 if it
    /// does not take a batch of these sizes, with so many columns in `b`.
    virtual Index sliceRows(Type /*type*/, const Dims& /*a*/, Index /*sides*/) const { return 0; }
    /// Cuts [a | b] into slices of so many rows, and factorizes each as Q [R | c] by Householder's method,
    /// with R square. Writes those, with zeros below R's diagonal, one under the other into `r`. A NaN or an
    /// infinity in a column of `a` leaves one in R; in `b` it reaches no other column. If `r` has room for
    /// one more row under each, that gets [0 | d], where d has the length of what each column of `b` leaves
    /// over.
    virtual void triangularize(const Matrices& /*a*/, const Matrices& /*b*/, Index /*sliceRows*/,
                               const Matrices& /*r*/) {
        missing("triangularize");
    }

    /// Overwrites b with the x of form(a) x = b.
    virtual void trsm(Triangle /*triangle*/, MatrixForm /*form*/, const Matrices& /*a*/,
                      const Matrices& /*b*/) {
        missing("trsm");
    }

    /// Overwrites `a` with its LU factors, and the s32 column `swaps` with the row, from 1, that each step
    /// exchanged with its own. A zero pivot is no failure.
    virtual void getrf(const Matrices& /*a*/, const Matrices& /*swaps*/) { missing("getrf"); }
    /// Writes into the s32 column `order` where each row came from, counting from 0, after such swaps.
    virtual void orderRows(const Matrices& /*swaps*/, const Matrices& /*order*/) { missing("orderRows"); }
    /// Overwrites one triangle of `a` with its Cholesky factor, and does not touch the other. It need not
    /// notice a NaN.
    virtual void potrf(Triangle /*triangle*/, const Matrices& /*a*/, const Matrices& /*outcomes*/) {
        missing("potrf");
    }

    // These three take dense matrices and a finite `a`, which they may overwrite. Vectors that are not wanted
    // have a null `data` and a stride of 0.

    /// `a` is not wide, `s` is real, `u` is square or has the shape of `a`, and `vt` is square.
    virtual void gesvd(const Matrices& /*a*/, const Matrices& /*s*/, const Matrices& /*u*/,
                       const Matrices& /*vt*/, const Matrices& /*outcomes*/) {
        missing("gesvd");
    }
    /// Reads the lower triangle of a Hermitian matrix. `values` is real and ascends. `vectors`, if wanted, is
    /// `a` itself.
    virtual void heevd(const Matrices& /*a*/, const Matrices& /*values*/, const Matrices& /*vectors*/,
                       const Matrices& /*outcomes*/) {
        missing("heevd");
    }
    /// `values` is complex, and `vectors` are the right ones, of any length. For a real type, a value above
    /// the real axis is followed by its conjugate, and their two columns hold the parts of the first one's
    /// vector.
    virtual void geev(const Matrices& /*a*/, const Matrices& /*values*/, const Matrices& /*vectors*/,
                      const Matrices& /*outcomes*/) {
        missing("geev");
    }

    /// c = form(a) b. Both are one matrix, aligned as the arrays of `a` are.
    virtual void spmm(MatrixForm /*form*/, const SparseRows& /*a*/, const Matrices& /*b*/,
                      const Matrices& /*c*/) {
        missing("spmm");
    }

    /// Sorts each line of `in` into `out`, in any type but c32 and c64. NaN comes last in either order.
    /// If `positions` is null, -0 counts as less than +0. Otherwise it gets each element's former place in
    /// its line, and the sort is stable: the two zeros tie, and so do all NaNs.
    virtual void sort(const Lines& /*lines*/, Order /*order*/, const void* /*in*/, void* /*out*/,
                      scalar::u32* /*positions*/) {
        missing("sort");
    }

    /// Unscaled, of a length above 1, and for a real signal of more than one row. Both arrays are aligned as
    /// complex ones. If the signal is complex, `in` may be `out`. The inverse that gives a real signal
    /// destroys `in`, which has the symmetry of such a signal's spectrum; the others leave it as it is.
    virtual void fft(const Transform& /*transform*/, const void* /*in*/, void* /*out*/) { missing("fft"); }
    virtual bool hasFft() const { return true; }
    /// At least 1.
    virtual void keepFftPlans(std::size_t /*count*/) {}

    /// Of f32, f64, c32 or c64, by direct sums.
    virtual void convolve(Type /*type*/, const scalar::Convolution& /*convolution*/) { missing("convolve"); }
    /// Applies `scalar::recur` to each line of `values`, with `order` coefficients of `feedback` for each.
    virtual void recur(const Lines& /*lines*/, Index /*order*/, const void* /*feedback*/, void* /*values*/) {
        missing("recur");
    }
    /// In any type but c32 and c64, with a window of more than one element.
    virtual void rankFilter(const RankFilter& /*filter*/, const void* /*in*/, void* /*out*/) {
        missing("rankFilter");
    }

    /// Throws Status::argument, with the compiler's log, if the source is at fault.
    virtual std::shared_ptr<const UserKernel> compile(const KernelSource& /*source*/) { missing("compile"); }
    /// A kernel that was compiled for this device, with one argument of the right size for each parameter.
    virtual void launch(const UserKernel& /*kernel*/, const KernelGrid& /*grid*/,
                        std::span<const KernelArgument> /*arguments*/) {
        missing("launch");
    }

protected:
    /// Throws.
    virtual void refuse(const char* call) const {
        fail(Status::notSupported, "the library call ", call, " is not supported by this backend");
    }

private:
    [[noreturn]] void missing(const char* call) const {
        refuse(call);
        __builtin_unreachable();
    }
};

/// The type of each part of T, which is real or complex.
template <class T>
using RealOf = std::conditional_t<info(typeOf<T>).part == Type::f64, scalar::f64, scalar::f32>;

/// `dispatch` for the four types of BLAS and LAPACK.
template <class Visitor>
void dispatchBlas(Type type, Visitor&& visit) {
    dispatch(type, [&]<class T>(T value) {
        if constexpr (scalar::isFloat<T> || scalar::isComplex<T>) {
            visit(value);
        } else {
            fail(Status::internal, "linear algebra was asked for in ", type);
        }
    });
}

/// `dispatch` for the types that have an order and can be sorted.
template <class Visitor>
void dispatchSortable(Type type, Visitor&& visit) {
    dispatch(type, [&]<class T>(T value) {
        if constexpr (!scalar::isComplex<T>) {
            visit(value);
        } else {
            fail(Status::internal, "a sort was asked for in ", type);
        }
    });
}

/// Of one routine's four versions, given in BLAS's order (s, d, c, z), the one for T.
template <class T, class S, class D, class C, class Z>
constexpr auto versionFor(S s, D d, C c, Z z) {
    constexpr std::size_t position =
        (scalar::isComplex<T> ? 2 : 0) + (info(typeOf<T>).part == Type::f64 ? 1 : 0);
    return std::get<position>(std::tuple(s, d, c, z));
}

/// Calls `visit` with the code of a sortable type's ascending keys. Types of one size share an instance.
template <class Visitor>
void dispatchKeys(Type type, Visitor&& visit) {
    dispatchSortable(type, [&]<class T>(T) { visit(keyCode<T>(false)); });
}

/// A size as the narrower integer that `library` takes.
template <class Int>
Int narrow(Index size, const char* library) {
    if (!std::in_range<Int>(size)) {
        fail(Status::notSupported, "a size of ", size, " is not supported: ", library, " takes at most ",
             scalar::highest<Int>());
    }
    return static_cast<Int>(size);
}

}  // namespace kiln::core
