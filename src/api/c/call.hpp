// What the C functions are written in. The macros are there to put an argument's name into its message.
#pragma once

#include <arrayfire.h>

#include <memory>
#include <type_traits>

#include "api/arguments.hpp"
#include "api/guard.hpp"

namespace kiln::api {

/// Checks `out` first, and writes it only if `compute` returns. An array comes out as a new handle.
template <class T, class Compute>
af_err produce(const char* function, T* out, const char* name, const Compute& compute) noexcept {
    return guard(function, [&] {
        required(out, name);
        if constexpr (std::is_convertible_v<decltype(compute()), Handle>) {
            *out = newHandle(asResult(compute()));
        } else {
            *out = static_cast<T>(compute());
        }
    });
}

/// One of several array outputs. It is checked and allocated before the work, so that all are set or none.
class Output {
public:
    Output(af_array* target, const char* name) : target_(required(target, name)) {}

    void set(Handle value) noexcept {
        *handle_ = std::move(value);
        *target_ = handle_.release();
    }

private:
    af_array* target_;
    std::unique_ptr<Handle> handle_ = std::make_unique<Handle>();
};

/// Checks both outputs first, and gives them the two members of what `compute` returns.
template <class Compute>
void setBoth(Output first, Output second, const Compute& compute) {
    auto [one, other] = compute();
    std::array results{asResult(std::move(one)), asResult(std::move(other))};
    first.set(std::move(results[0]));
    second.set(std::move(results[1]));
}

/// The same for three arrays that are new, and so cannot be locked.
template <class Compute>
void setThree(Output first, Output second, Output third, const Compute& compute) {
    auto [one, two, three] = compute();
    first.set(std::move(one));
    second.set(std::move(two));
    third.set(std::move(three));
}

/// A number that comes out as two doubles. `imag` may be null unless it is complex.
template <class Compute>
af_err produceNumber(const char* function, double* real, double* imag, const Compute& compute) noexcept {
    return produce(function, real, "real", [&] {
        const Scalar number = compute();
        const auto value = number.as<scalar::c64>();
        if (imag || isComplex(number.type())) *required(imag, "imag") = value.im;
        return value.re;
    });
}

}  // namespace kiln::api

#define REQUIRED(pointer) kiln::api::required(pointer, #pointer)
#define HANDLE(handle) kiln::api::handleOf(handle, #handle)
#define ARRAY(handle) kiln::api::arrayOf(handle, #handle)
#define GUARD(...) kiln::api::guard(__func__, [&] { __VA_ARGS__; })
#define PRODUCE(out, ...) kiln::api::produce(__func__, out, #out, [&] { return __VA_ARGS__; })
#define PRODUCE_BOTH(first, second, ...) \
    GUARD(kiln::api::setBoth({first, #first}, {second, #second}, [&] { return __VA_ARGS__; }))
#define PRODUCE_THREE(first, second, third, ...)                                   \
    GUARD(kiln::api::setThree({first, #first}, {second, #second}, {third, #third}, \
                              [&] { return __VA_ARGS__; }))
#define PRODUCE_NUMBER(...) kiln::api::produceNumber(__func__, real, imag, [&] { return __VA_ARGS__; })
