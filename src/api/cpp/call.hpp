// What the C++ functions are written in. Most call their C form, and throw its error under their own name.
#pragma once

#include <arrayfire.h>

#include <type_traits>

#include "api/arguments.hpp"
#include "api/guard.hpp"
#include "api/scalars.hpp"

/// ArrayFire's library also takes the type of the `half` package, which has the layout of af_half.
namespace half_float {
struct half {
    unsigned short bits;
};
}  // namespace half_float

// clang-format off
/// The C++ types that an array's memory can be read as.
#define ELEMENT_TYPES(ROW)                                                                           \
    ROW(char) ROW(signed char) ROW(unsigned char) ROW(short) ROW(unsigned short) ROW(int) ROW(unsigned) \
    ROW(long long) ROW(unsigned long long) ROW(float) ROW(double) ROW(af::cfloat) ROW(af::cdouble)    \
    ROW(af::half) ROW(half_float::half)
/// Those that a single number can be given or taken as.
#define NUMBER_TYPES(ROW) ELEMENT_TYPES(ROW) ROW(bool) ROW(long) ROW(unsigned long)
/// The tests that arrays and their proxies have as `isempty` and so on.
#define PREDICATES(ROW)                                                                        \
    ROW(empty) ROW(scalar) ROW(vector) ROW(row) ROW(column) ROW(complex) ROW(double) ROW(single) \
    ROW(half) ROW(realfloating) ROW(floating) ROW(integer) ROW(bool) ROW(sparse)
// clang-format on

namespace kiln::api {

template <class T>
inline constexpr af_dtype dtypeOf = static_cast<af_dtype>(af::dtype_traits<T>::af_type);
template <>
inline constexpr af_dtype dtypeOf<bool> = b8;
template <>
inline constexpr af_dtype dtypeOf<long> = s64;
template <>
inline constexpr af_dtype dtypeOf<unsigned long> = u64;
template <>
inline constexpr af_dtype dtypeOf<half_float::half> = f16;

template <class T>
Scalar toScalar(const T& value) {
    static_assert(sizeof value == sizeOf(static_cast<Type>(dtypeOf<T>)));
    return Scalar(static_cast<Type>(dtypeOf<T>), &value);
}

template <class T>
T fromScalar(const Scalar& value) {
    if constexpr (std::is_same_v<T, bool>) {
        return value.as<scalar::b8>() != 0;
    } else {
        T result;
        std::memcpy(static_cast<void*>(&result), convert(value, static_cast<Type>(dtypeOf<T>)).data(),
                    sizeof result);
        return result;
    }
}

/// What an array that has been moved from, and so has no handle, reads as.
Handle& emptyHandle();

inline Handle& contentsOf(const af::array& in) {
    void* handle = in.get();
    return handle ? *static_cast<Handle*>(handle) : emptyHandle();
}

/// The array's own handle, so that a write to it need not copy.
inline Handle& handleOf(af::array& in) {
    if (!in.get()) in.set(newHandle(Handle()));
    return *static_cast<Handle*>(in.get());
}

// These two throw for a sparse array, so they belong inside `checked`.
inline const Array& valueOf(const af::array& in) { return contentsOf(in).dense("an operand"); }
inline Array& targetOf(af::array& in) { return handleOf(in).dense("the target"); }

/// An argument as C takes it.
template <class T>
auto toC(const T& argument) {
    if constexpr (std::is_same_v<T, af::array>) {
        return static_cast<af_array>(&contentsOf(argument));
    } else {
        return argument;
    }
}

/// Calls a C function and returns its first argument.
template <class Result, class... Parameters, class... Arguments>
Result query(const char* name, af_err (*function)(Result*, Parameters...), const Arguments&... arguments) {
    Result result{};
    check(name, function(&result, toC(arguments)...));
    return result;
}

/// Calls a C function that has two outputs. Either may also be an input.
template <class Function, class... Arguments>
void makeTwo(const char* name, Function function, af::array& first, af::array& second,
             const Arguments&... arguments) {
    af_array handles[2] = {};
    check(name, function(&handles[0], &handles[1], toC(arguments)...));
    first.set(handles[0]);
    second.set(handles[1]);
}

template <class Function, class... Arguments>
void makeThree(const char* name, Function function, af::array& first, af::array& second, af::array& third,
               const Arguments&... arguments) {
    af_array handles[3] = {};
    check(name, function(&handles[0], &handles[1], &handles[2], toC(arguments)...));
    first.set(handles[0]);
    second.set(handles[1]);
    third.set(handles[2]);
}

/// Wraps an array that `compute` makes with the library's own functions.
template <class Compute>
af::array computed(const char* name, const Compute& compute) {
    return af::array(checked(name, [&] { return newHandle(asResult(compute())); }));
}

/// The `ndims` for a C function that fills an array: 0 asks for an empty one.
inline unsigned countToFill(const char* function, const af::dim4& dims) {
    return checked(function,
                   [&] { return dimsOf(AF_MAX_DIMS, dims.get()).elements() == 0 ? 0U : AF_MAX_DIMS; });
}

/// Resolves the `dim` of -1.
template <class Axis>
Axis axisOf(const af::array& in, Axis dim) {
    return dim == -1 ? ops::firstLongAxis(contentsOf(in).dims()) : dim;
}

}  // namespace kiln::api

#define CALL(...) kiln::api::check(__func__, __VA_ARGS__)
#define QUERY(...) kiln::api::query(__func__, __VA_ARGS__)
#define MAKE(...) af::array(QUERY(__VA_ARGS__))
#define CHECKED(...) kiln::api::checked(__func__, [&] { return __VA_ARGS__; })
#define COMPUTE(...) kiln::api::computed(__func__, [&] { return __VA_ARGS__; })

/// The forms of a function that fills an array of a given shape and type.
#define GENERATOR(name)                                                                       \
    array name(const dim4& dims, dtype ty) {                                                  \
        return MAKE(af_##name, countToFill(__func__, dims), dims.get(), ty);                  \
    }                                                                                         \
    array name(dim_t d0, dtype ty) { return name(dim4(d0), ty); }                             \
    array name(dim_t d0, dim_t d1, dtype ty) { return name(dim4(d0, d1), ty); }               \
    array name(dim_t d0, dim_t d1, dim_t d2, dtype ty) { return name(dim4(d0, d1, d2), ty); } \
    array name(dim_t d0, dim_t d1, dim_t d2, dim_t d3, dtype ty) { return name(dim4(d0, d1, d2, d3), ty); }
