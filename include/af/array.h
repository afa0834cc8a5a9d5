// The array: up to four axes, column-major, a value that is computed when it is needed.
#pragma once

#include <af/compilers.h>
#include <af/defines.h>
#include <af/device.h>
#include <af/exception.h>
#include <af/index.h>
#include <af/seq.h>
#include <af/util.h>
#include <af/dim4.hpp>
#include <af/traits.hpp>

KILN_BEGIN_C

/// Copies dense elements from the host.
AFAPI af_err af_create_array(af_array* arr, const void* data, unsigned ndims, const dim_t* dims,
                             af_dtype type);
/// The elements are not initialised.
AFAPI af_err af_create_handle(af_array* arr, unsigned ndims, const dim_t* dims, af_dtype type);
/// A copy in memory of its own.
AFAPI af_err af_copy_array(af_array* arr, af_array in);
/// A new handle on the same value.
AFAPI af_err af_retain_array(af_array* out, af_array in);
/// Null is accepted.
AFAPI af_err af_release_array(af_array arr);
/// How many handles and pending results use the array's buffer; 0 while it has none.
AFAPI af_err af_get_data_ref_count(int* use_count, af_array in);

/// Overwrites the first `bytes`. No other handle sees the change.
AFAPI af_err af_write_array(af_array arr, const void* data, size_t bytes, af_source src);
/// Copies all elements to the host.
AFAPI af_err af_get_data_ptr(void* data, af_array arr);
/// Copies the first element to the host.
AFAPI af_err af_get_scalar(void* output_value, af_array arr);

/// Computes a pending array. On a GPU, that may only be queued when the call returns.
AFAPI af_err af_eval(af_array in);
/// Arrays of one shape share a kernel and their common work.
AFAPI af_err af_eval_multiple(int num, af_array* arrays);
/// The flag is kept for each thread, and changes nothing: Kiln always bounds its pending work.
AFAPI af_err af_set_manual_eval_flag(bool flag);
AFAPI af_err af_get_manual_eval_flag(bool* flag);

AFAPI af_err af_get_elements(dim_t* elems, af_array arr);
AFAPI af_err af_get_type(af_dtype* type, af_array arr);
AFAPI af_err af_get_dims(dim_t* d0, dim_t* d1, dim_t* d2, dim_t* d3, af_array arr);
/// Axes up to the last that is longer than 1: 1 for one element, 0 for none.
AFAPI af_err af_get_numdims(unsigned* result, af_array arr);

/// See the functions of af::array with these names.
AFAPI af_err af_is_empty(bool* result, af_array arr);
AFAPI af_err af_is_scalar(bool* result, af_array arr);
AFAPI af_err af_is_vector(bool* result, af_array arr);
AFAPI af_err af_is_row(bool* result, af_array arr);
AFAPI af_err af_is_column(bool* result, af_array arr);
AFAPI af_err af_is_complex(bool* result, af_array arr);
AFAPI af_err af_is_real(bool* result, af_array arr);
AFAPI af_err af_is_double(bool* result, af_array arr);
AFAPI af_err af_is_single(bool* result, af_array arr);
AFAPI af_err af_is_half(bool* result, af_array arr);
AFAPI af_err af_is_realfloating(bool* result, af_array arr);
AFAPI af_err af_is_floating(bool* result, af_array arr);
AFAPI af_err af_is_integer(bool* result, af_array arr);
AFAPI af_err af_is_bool(bool* result, af_array arr);
AFAPI af_err af_is_sparse(bool* result, af_array arr);

KILN_END_C

#ifdef __cplusplus
#include <initializer_list>
#include <type_traits>

namespace af {

// clang-format off
/// The types of scalar that operators take: ROW(A, B, type) for each.
#define KILN_SCALARS(ROW, A, B)                                                      \
    ROW(A, B, bool)  ROW(A, B, char)  ROW(A, B, signed char) ROW(A, B, unsigned char) \
    ROW(A, B, short) ROW(A, B, unsigned short) ROW(A, B, int) ROW(A, B, unsigned)     \
    ROW(A, B, long)  ROW(A, B, unsigned long)  ROW(A, B, long long)                   \
    ROW(A, B, unsigned long long)                                                     \
    ROW(A, B, float) ROW(A, B, double) ROW(A, B, cfloat) ROW(A, B, cdouble)
// clang-format on

#define KILN_ASSIGNMENT(Result, OP, T) Result OP(const T& value);
#define KILN_ASSIGNMENTS(Result, OP) \
    KILN_ASSIGNMENT(Result, OP, array) KILN_SCALARS(KILN_ASSIGNMENT, Result, OP)

/// Elements of one type along up to four axes, on a device.
///
/// Copies are cheap and independent: no write to one shows in another. The exception is a copy of a locked
/// array: it shares the memory, so it sees writes through the pointer from `device`. `copy()` does not.
class AFAPI array {
public:
    class array_proxy;

    // Making an array.
    /// Empty, f32. An array that has been moved from reads as this.
    array();

    array(const array& in);
    array(array&& other) noexcept;
    array& operator=(array&& other) noexcept;
    ~array();

    /// Takes over the handle.
    explicit array(af_array handle);
    /// Releases the present handle and takes over this one.
    void set(af_array handle);
    /// Lends the handle.
    af_array get();
    af_array get() const;

    /// The elements are not initialised.
    explicit array(const dim4& dims, dtype ty = f32);
    explicit array(dim_t dim0, dtype ty = f32);
    explicit array(dim_t dim0, dim_t dim1, dtype ty = f32);
    explicit array(dim_t dim0, dim_t dim1, dim_t dim2, dtype ty = f32);
    explicit array(dim_t dim0, dim_t dim1, dim_t dim2, dim_t dim3, dtype ty = f32);

    /// Copies host memory, or takes over device memory.
    template <typename T>
    explicit array(const dim4& dims, const T* pointer, source src = afHost);
    template <typename T>
    explicit array(dim_t dim0, const T* pointer, source src = afHost);
    template <typename T>
    explicit array(dim_t dim0, dim_t dim1, const T* pointer, source src = afHost);
    template <typename T>
    explicit array(dim_t dim0, dim_t dim1, dim_t dim2, const T* pointer, source src = afHost);
    template <typename T>
    explicit array(dim_t dim0, dim_t dim1, dim_t dim2, dim_t dim3, const T* pointer, source src = afHost);

    /// A column.
    template <typename T, typename = typename std::enable_if<std::is_fundamental<T>::value>::type>
    array(std::initializer_list<T> list) : array(dim4(static_cast<dim_t>(list.size())), list) {}
    /// The list must fill the shape.
    template <typename T, typename = typename std::enable_if<std::is_fundamental<T>::value>::type>
    array(const dim4& dims, std::initializer_list<T> list)
        : arr(fromList(dims, static_cast<dtype>(dtype_traits<T>::af_type), list.begin(), list.size())) {}

    /// The same elements in another shape.
    array(const array& input, const dim4& dims);
    array(const array& input, dim_t dim0, dim_t dim1 = 1, dim_t dim2 = 1, dim_t dim3 = 1);

    // Shape and type.
    dtype type() const;
    dim4 dims() const;
    /// The extent of one axis.
    dim_t dims(unsigned dim) const;
    /// Axes up to the last that is longer than 1: 1 for one element, 0 for none.
    unsigned numdims() const;

    dim_t elements() const;
    size_t bytes() const;
    /// The size of the buffer that the array lies in; 0 while it has none.
    size_t allocated() const;
    /// How many elements are not zero.
    int nonzeros() const;

    /// It has no elements.
    bool isempty() const;
    /// It has one element.
    bool isscalar() const;
    /// Exactly one axis is longer than 1: any, axis 1 for a row, or axis 0 for a column.
    bool isvector() const;
    bool isrow() const;
    bool iscolumn() const;

    bool iscomplex() const;
    bool isreal() const { return !iscomplex(); }
    /// f64 or c64.
    bool isdouble() const;
    /// f32 or c32.
    bool issingle() const;
    /// f16.
    bool ishalf() const;
    /// Floating point, and not complex.
    bool isrealfloating() const;
    /// Floating point, real or complex.
    bool isfloating() const;
    /// Signed or unsigned, but not b8.
    bool isinteger() const;

    bool isbool() const;
    bool issparse() const;

    // Values.
    /// Computes a pending array. On a GPU, that may only be queued when the call returns.
    void eval() const;
    /// A copy in memory of its own.
    array copy() const;
    /// The elements converted to another type. Refuses to drop an imaginary part.
    const array as(dtype type) const;
    /// The transpose, and the conjugate transpose.
    array T() const;
    array H() const;

    /// The elements, to be freed with `freeHost`. Here and in `scalar`, T must be the array's type.
    template <typename T>
    T* host() const;
    /// Copies the elements to `ptr`, which has room for `bytes()`.
    void host(void* ptr) const;
    /// The first element.
    template <typename T>
    T scalar() const;
    /// Overwrites the first `bytes`.
    template <typename T>
    void write(const T* ptr, size_t bytes, source src = afHost);

    // Device memory.
    /// Dense device memory that no other array reads. Locks it; null for an empty array.
    template <typename T>
    T* device() const;
    /// A locked buffer keeps its address, and outlives its arrays, until it is unlocked.
    void lock() const;
    void unlock() const;
    bool isLocked() const;

    // Parts, to read or to assign to.
    /// One index runs over all elements in order.
    array_proxy operator()(const index& s0);
    const array_proxy operator()(const index& s0) const;
    /// An index for each axis.
    array_proxy operator()(const index& s0, const index& s1, const index& s2 = span, const index& s3 = span);
    const array_proxy operator()(const index& s0, const index& s1, const index& s2 = span,
                                 const index& s3 = span) const;

    /// A position, or the positions from `first` to `last` inclusive: rows along axis 0, columns along axis 1
    /// and slices along axis 2.
    array_proxy row(int index);
    const array_proxy row(int index) const;
    array_proxy rows(int first, int last);
    const array_proxy rows(int first, int last) const;
    array_proxy col(int index);
    const array_proxy col(int index) const;
    array_proxy cols(int first, int last);
    const array_proxy cols(int first, int last) const;
    array_proxy slice(int index);
    const array_proxy slice(int index) const;
    array_proxy slices(int first, int last);
    const array_proxy slices(int first, int last) const;

    // Assignment. A scalar is converted to the array's type first; an array may change it.
    KILN_ASSIGNMENTS(array&, operator=)
    KILN_ASSIGNMENTS(array&, operator+=)
    KILN_ASSIGNMENTS(array&, operator-=)
    KILN_ASSIGNMENTS(array&, operator*=)
    KILN_ASSIGNMENTS(array&, operator/=)

    // Element-wise operators.
    array operator-() const;
    /// A b8 array that is true where this is zero.
    array operator!() const;
    /// Flips each bit.
    array operator~() const;

private:
    static af_array fromList(const dim4& dims, dtype type, const void* elements, size_t count);

    af_array arr;
};

/// A part of an array, to read or to assign to. It refers to that array, and must not outlive it.
/// Its functions are those of `array`.
class AFAPI array::array_proxy {
public:
    /// Takes four indices, of which a linear proxy uses the first.
    array_proxy(array& parent, af_index_t* indices, bool linear = false);

    array_proxy(const array_proxy& other);
    array_proxy(array_proxy&& other);  // NOLINT(performance-noexcept-move-constructor): copies
    ~array_proxy();

    operator array() const;
    operator array();

    // Assignment. All write elements into the parent, whose type stays.
    array_proxy& operator=(array_proxy&& other);  // NOLINT(performance-noexcept-move-constructor)
#define KILN_PROXY_ASSIGNMENTS(OP) \
    KILN_ASSIGNMENT(array_proxy&, OP, array_proxy) KILN_ASSIGNMENTS(array_proxy&, OP)
    KILN_PROXY_ASSIGNMENTS(operator=)
    KILN_PROXY_ASSIGNMENTS(operator+=)
    KILN_PROXY_ASSIGNMENTS(operator-=)
    KILN_PROXY_ASSIGNMENTS(operator*=)
    KILN_PROXY_ASSIGNMENTS(operator/=)

    // As in af::array.
    /// A new handle, which the caller releases.
    af_array get();
    af_array get() const;

    dtype type() const;
    dim4 dims() const;
    dim_t dims(unsigned dim) const;
    unsigned numdims() const;
    dim_t elements() const;
    size_t bytes() const;
    size_t allocated() const;

    bool isempty() const;
    bool isscalar() const;
    bool isvector() const;
    bool isrow() const;
    bool iscolumn() const;
    bool iscomplex() const;
    bool isreal() const { return !iscomplex(); }
    bool isdouble() const;
    bool issingle() const;
    bool ishalf() const;
    bool isrealfloating() const;
    bool isfloating() const;
    bool isinteger() const;
    bool isbool() const;
    bool issparse() const;

    void eval() const;
    array copy() const;
    array as(dtype type) const;
    array T() const;
    array H() const;

    template <typename T>
    T* host() const;
    void host(void* ptr) const;
    template <typename T>
    T scalar() const;

    /// A copy, to be freed with `freeV2`.
    template <typename T>
    T* device() const;
    /// These act on the parent.
    void lock() const;
    void unlock() const;
    bool isLocked() const;

    array_proxy row(int index);
    const array_proxy row(int index) const;
    array_proxy rows(int first, int last);
    const array_proxy rows(int first, int last) const;
    array_proxy col(int index);
    const array_proxy col(int index) const;
    array_proxy cols(int first, int last);
    const array_proxy cols(int first, int last) const;
    array_proxy slice(int index);
    const array_proxy slice(int index) const;
    array_proxy slices(int first, int last);
    const array_proxy slices(int first, int last) const;

private:
    friend class array;
    struct array_proxy_impl;
    explicit array_proxy(array_proxy_impl* state);

    array_proxy_impl* impl;
};

// Operators. They work element by element. Two arrays are promoted to the higher type. With a scalar, a
// floating array keeps its precision; an integer array is promoted with the scalar's type, a double counting
// as f32. Only `+ - * /` stretch axes of extent 1 outside `gfor` and `batchFunc`. `%` is af::mod.
// Comparisons, `&&` and `||` give b8.
#define KILN_WITH_SCALAR(Result, OP, T)              \
    AFAPI Result OP(const array& lhs, const T& rhs); \
    AFAPI Result OP(const T& lhs, const array& rhs);
#define KILN_OPERATOR(OP)                               \
    AFAPI array OP(const array& lhs, const array& rhs); \
    KILN_SCALARS(KILN_WITH_SCALAR, array, OP)
KILN_OPERATOR(operator+)
KILN_OPERATOR(operator-)
KILN_OPERATOR(operator*)
KILN_OPERATOR(operator/)
KILN_OPERATOR(operator%)
KILN_OPERATOR(operator==)
KILN_OPERATOR(operator!=)
KILN_OPERATOR(operator<)
KILN_OPERATOR(operator<=)
KILN_OPERATOR(operator>)
KILN_OPERATOR(operator>=)
KILN_OPERATOR(operator&&)
KILN_OPERATOR(operator||)
KILN_OPERATOR(operator&)
KILN_OPERATOR(operator|)
KILN_OPERATOR(operator^)
KILN_OPERATOR(operator<<)
KILN_OPERATOR(operator>>)

#undef KILN_OPERATOR
#undef KILN_WITH_SCALAR
#undef KILN_PROXY_ASSIGNMENTS
#undef KILN_ASSIGNMENTS
#undef KILN_ASSIGNMENT

// Evaluation.
/// Computes a pending array, and returns it.
inline array& eval(array& a) {
    a.eval();
    return a;
}
inline const array& eval(const array& a) {
    a.eval();
    return a;
}

/// Arrays of one shape share a kernel and their common work.
AFAPI void eval(int num, array** arrays);
template <typename... Arrays>
void eval(const array& first, const array& second, const Arrays&... rest) {
    array* arrays[] = {const_cast<array*>(&first), const_cast<array*>(&second), const_cast<array*>(&rest)...};
    eval(static_cast<int>(2 + sizeof...(rest)), arrays);
}

/// The flag is kept for each thread, and changes nothing: Kiln always bounds its pending work.
AFAPI void setManualEvalFlag(bool flag);
AFAPI bool getManualEvalFlag();

}  // namespace af
#endif
