// Arrays and the standard library: vectors, spans and streams. See docs/guide.md.
#pragma once

#include <af/array.h>
#include <af/defines.h>

#ifdef __cplusplus
#include <cstddef>
#include <ostream>
#include <type_traits>
#include <vector>
#if __cplusplus > 201703L
#include <version>
#endif
#ifdef __cpp_lib_span
#include <span>
#endif

namespace kiln {
namespace detail {

/// af::dtype_traits leaves these out, since programs written for ArrayFire often add them.
template <typename T>
struct Traits : af::dtype_traits<T> {};
template <>
struct Traits<bool> : af::dtype_traits<char> {};
template <>
struct Traits<long> : af::dtype_traits<long long> {};
template <>
struct Traits<unsigned long> : af::dtype_traits<unsigned long long> {};

struct Element {
    af::dtype type;
    std::size_t size;
};

template <typename T>
Element element() {
    return {static_cast<af::dtype>(Traits<typename std::remove_const<T>::type>::af_type), sizeof(T)};
}

// Errors begin with `function`.
AFAPI af::array fromHost(const char* function, Element element, const void* values, std::size_t count,
                         const af::dim4& dims);
/// The number of elements, if they are of that kind.
AFAPI std::size_t countOf(const char* function, Element element, const af::array& in);
AFAPI void toHost(const char* function, Element element, const af::array& in, void* values,
                  std::size_t count);
AFAPI std::ostream& print(std::ostream& out, const af::array& in);

}  // namespace detail

// In all of these the elements lie column by column, and T is the array's own type: a mismatch of type or
// size throws. T is float, double, af::half, a complex type of std or af, an integer of 8 to 64 bits, or for
// b8 bool or plain char. A b8 array comes out as 0 and 1. Specialise af::dtype_traits for a type of your own.

/// A copy on the active device.
template <typename T, typename Allocator>
af::array fromVector(const std::vector<T, Allocator>& values, const af::dim4& dims) {
    return detail::fromHost("kiln::fromVector", detail::element<T>(), values.data(), values.size(), dims);
}

template <typename Allocator>
af::array fromVector(const std::vector<bool, Allocator>& values, const af::dim4& dims) {
    return kiln::fromVector(std::vector<char>(values.begin(), values.end()), dims);
}

/// A column.
template <typename T, typename Allocator>
af::array fromVector(const std::vector<T, Allocator>& values) {
    return kiln::fromVector(values, af::dim4(static_cast<dim_t>(values.size())));
}

/// Waits for the elements.
template <typename T>
std::vector<T> toVector(const af::array& in) {
    std::vector<T> values(detail::countOf("kiln::toVector", detail::element<T>(), in));
    detail::toHost("kiln::toVector", detail::element<T>(), in, values.data(), values.size());
    return values;
}

template <>
inline std::vector<bool> toVector<bool>(const af::array& in) {
    const std::vector<char> bytes = toVector<char>(in);
    return std::vector<bool>(bytes.begin(), bytes.end());
}

#ifdef __cpp_lib_span
/// A copy on the active device, of a span or of anything that one can be made from.
template <typename Range>
af::array fromSpan(Range&& range, const af::dim4& dims) {
    const std::span values(range);
    using T = typename decltype(values)::element_type;
    return detail::fromHost("kiln::fromSpan", detail::element<T>(), values.data(), values.size(), dims);
}

/// A column.
template <typename Range>
af::array fromSpan(Range&& range) {
    return kiln::fromSpan(range, af::dim4(static_cast<dim_t>(std::span(range).size())));
}

/// Waits for the elements, which must exactly fill `range`.
template <typename Range>
void copyTo(const af::array& in, Range&& range) {
    const std::span values(range);
    using T = typename decltype(values)::element_type;
    static_assert(!std::is_const_v<T>, "kiln::copyTo cannot write to const elements");
    detail::toHost("kiln::copyTo", detail::element<T>(), in, values.data(), values.size());
}
#endif

}  // namespace kiln

namespace af {

/// Writes the shape and the type, and then the elements row by row, with no final newline. Numbers follow the
/// stream's precision, flags and locale, and take at least its width. Of more than 1000 elements, only the
/// first and last 3 along each axis are fetched and shown.
///
/// It is a template so that a program's own operator<< for arrays is preferred, rather than ambiguous.
template <typename = void>
std::ostream& operator<<(std::ostream& out, const array& in) {
    return kiln::detail::print(out, in);
}

}  // namespace af
#endif
