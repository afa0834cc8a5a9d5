// The calls that a backend hands to tuned libraries: BLAS, LAPACK, sorts and Fourier transforms.
#pragma once

#include <cstddef>
#include <cstdint>
#include <tuple>
#include <utility>

#include "core/error.hpp"
#include "core/shape.hpp"
#include "core/type.hpp"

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

/// Dense c32 or c64 arrays that are transformed along their first `rank` axes, 1 to 3. The rest are a batch.
struct Transform {
    Type type;
    Dims dims;
    int rank;

    bool operator==(const Transform&) const = default;

    Index length() const { return dims.denseStrides()[rank]; }
    Index count() const { return dims.elements() / length(); }
};

/// Calls are queued in order with the queue's other work, from any thread. No operand is empty, and the
/// matrices of one call agree in count and, unless it says otherwise, in type: f32, f64, c32 or c64.
/// A size that the library behind a call cannot take throws Status::notSupported.
class Library {
public:
    virtual ~Library() = default;

    /// c = alpha form(a) form(b) + beta c. Where `multiplies` says so, a and b may also be f16, and so is c.
    virtual void gemm(MatrixForm /*formA*/, const Matrices& /*a*/, MatrixForm /*formB*/,
                      const Matrices& /*b*/, const Matrices& /*c*/, const Blend& /*blend*/ = {}) {
        missing("gemm");
    }
    /// Whether `gemm` takes this type as it is.
    virtual bool multiplies(Type type) const { return isFloating(type) && type != Type::f16; }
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

    /// Overwrites b with the x of form(a) x = b.
    virtual void trsm(Triangle /*triangle*/, MatrixForm /*form*/, const Matrices& /*a*/,
                      const Matrices& /*b*/) {
        missing("trsm");
    }
    /// Overwrites b with the x of a x = b, and `a` with its LU factors. A zero pivot is no error: it is
    /// divided by.
    virtual void gesv(const Matrices& /*a*/, const Matrices& /*b*/) { missing("gesv"); }

    /// Sorts each line of `in` into `out`, in any type but c32 and c64. NaN comes last in either order.
    /// If `positions` is null, -0 counts as less than +0. Otherwise it gets each element's former place in
    /// its line, and the sort is stable: the two zeros tie, and so do all NaNs.
    virtual void sort(const Lines& /*lines*/, Order /*order*/, const void* /*in*/, void* /*out*/,
                      scalar::u32* /*positions*/) {
        missing("sort");
    }

    /// The forward transform, unscaled, of a length above 1. `in` may be `out`; otherwise it is left as it
    /// is.
    virtual void fft(const Transform& /*transform*/, const void* /*in*/, void* /*out*/) { missing("fft"); }

private:
    [[noreturn]] static void missing(const char* call) {
        fail(Status::notSupported, "the library call ", call, " is not supported by this backend");
    }
};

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
