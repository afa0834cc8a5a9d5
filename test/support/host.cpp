#include "support/host.hpp"

#include <algorithm>
#include <cmath>
#include <cstring>
#include <limits>
#include <random>
#include <stdexcept>
#include <type_traits>

#include "core/type.hpp"

namespace kiln::test {
namespace {

using scalar::Half;

constexpr long double highestHalf = 65504;

core::Type internal(af::dtype type) { return static_cast<core::Type>(type); }

long double decode(Half half) {
    const int exponent = half.bits / 1024 % 32;
    const long double fraction = half.bits % 1024;
    const long double special = fraction == 0 ? INFINITY : NAN;
    const long double magnitude = exponent == 31  ? special
                                  : exponent == 0 ? std::ldexp(fraction, -24)
                                                  : std::ldexp(fraction + 1024, exponent - 25);
    return half.bits >= 0x8000 ? -magnitude : magnitude;
}

Half encode(long double value) {
    const long double magnitude = std::abs(value);
    long double bits = std::isnan(value) ? 0x7e00 : 0x7c00;
    if (magnitude < 65536) {
        const int exponent = std::max(std::ilogb(magnitude), -14);
        bits = (exponent + 14) * 1024 + std::rint(std::ldexp(magnitude, 10 - exponent));
    }
    return {static_cast<std::uint16_t>(bits + (std::signbit(value) ? 0x8000 : 0))};
}

template <class T>
Number toNumber(T element) {
    if constexpr (scalar::isComplex<T>) {
        return {element.re, element.im};
    } else if constexpr (std::is_same_v<T, Half>) {
        return decode(element);
    } else {
        return static_cast<long double>(element);
    }
}

template <class T>
T fromNumber(Number value) {
    if constexpr (scalar::isComplex<T>) {
        return {static_cast<decltype(T::re)>(value.real()), static_cast<decltype(T::re)>(value.imag())};
    } else if constexpr (std::is_same_v<T, Half>) {
        return encode(value.real());
    } else if constexpr (std::is_integral_v<T>) {
        const long double size = std::abs(value.real());
        const auto magnitude = static_cast<std::uint64_t>(size < 0x1p64L ? size : std::fmod(size, 0x1p64L));
        return static_cast<T>(value.real() < 0 ? 0 - magnitude : magnitude);
    } else {
        return static_cast<T>(value.real());
    }
}

}  // namespace

void check(af_err error) {
    if (error == AF_SUCCESS) return;
    char* text = nullptr;
    dim_t length = 0;
    af_get_last_error(&text, &length);
    const std::string message(text, length);
    af_free_host(text);
    throw std::runtime_error(message);
}

const char* nameOf(af::dtype type) { return info(internal(type)).name; }
std::size_t sizeOf(af::dtype type) { return core::sizeOf(internal(type)); }
bool isComplex(af::dtype type) { return type == c32 || type == c64; }
bool isFloating(af::dtype type) { return isComplex(type) || type == f16 || type == f32 || type == f64; }

double epsilonOf(af::dtype type) {
    if (!isFloating(type)) return 0;
    return type == f16 ? 0x1p-10 : type == f32 || type == c32 ? 0x1p-23 : 0x1p-52;
}

long double highestOf(af::dtype type) {
    return core::dispatch(info(internal(type)).part, []<class T>(T) -> long double {
        if constexpr (std::is_arithmetic_v<T>) return std::numeric_limits<T>::max();
        return highestHalf;
    });
}

long double lowestOf(af::dtype type) {
    return core::dispatch(info(internal(type)).part, []<class T>(T) -> long double {
        if constexpr (std::is_arithmetic_v<T>) return std::numeric_limits<T>::lowest();
        return -highestHalf;
    });
}

Host::Host(af::dtype type, const af::dim4& dims)
    : type_(type), dims_(dims), bytes_(dims.elements() * sizeOf(type)) {}

Host::Host(af::dtype type, const af::dim4& dims, const std::vector<Number>& values) : Host(type, dims) {
    if (std::ssize(values) != elements()) throw std::logic_error("Host: the values do not fill the shape");
    for (dim_t i = 0; i < elements(); ++i) set(i, values[i]);
}

Host::Host(const af::array& array) : Host(array.type(), array.dims()) {
    if (elements() > 0) check(af_get_data_ptr(bytes_.data(), array.get()));
}

Host Host::column(af::dtype type, const std::vector<Number>& values) {
    return {type, af::dim4(std::ssize(values)), values};
}

Host Host::generate(af::dtype type, const af::dim4& dims, const std::function<Number(dim_t)>& valueAt) {
    Host host(type, dims);
    for (dim_t i = 0, count = host.elements(); i < count; ++i) host.set(i, valueAt(i));
    return host;
}

Host Host::random(af::dtype type, const af::dim4& dims, std::uint64_t seed, double low, double high) {
    if (!isFloating(type)) {
        return randomWhole(type, dims, seed, static_cast<int>(std::ceil(low)),
                           static_cast<int>(std::ceil(high)) - 1);
    }
    std::mt19937_64 engine(seed);
    const auto draw = [&] { return low + (high - low) * (static_cast<double>(engine() >> 11U) * 0x1p-53); };
    return generate(type, dims, [&](dim_t) { return Number{draw(), isComplex(type) ? draw() : 0}; });
}

Host Host::randomWhole(af::dtype type, const af::dim4& dims, std::uint64_t seed, int low, int high) {
    if (type == b8 || lowestOf(type) == 0) low = std::max(low, 0);
    if (type == b8) high = std::min(high, 1);
    const std::uint64_t choices = std::max<std::int64_t>(std::int64_t{high} - low + 1, 1);
    std::mt19937_64 engine(seed);
    const auto draw = [&] { return static_cast<long double>(engine() % choices) + low; };
    return generate(type, dims, [&](dim_t) { return Number{draw(), isComplex(type) ? draw() : 0}; });
}

dim_t Host::indexOf(const Coordinates& at) const {
    const dim_t* extents = dims_.dims;
    return at[0] + extents[0] * (at[1] + extents[1] * (at[2] + extents[2] * at[3]));
}

Coordinates Host::coordinatesOf(dim_t index) const {
    Coordinates at{};
    for (int axis = 0; axis < 4; ++axis) {
        at[axis] = index % dims_.dims[axis];
        index /= dims_.dims[axis];
    }
    return at;
}

Number Host::operator[](dim_t index) const {
    return core::dispatch(internal(type_), [&]<class T>(T element) {
        std::memcpy(&element, &bytes_.at(index * sizeof(T)), sizeof(T));
        return toNumber(element);
    });
}

Number Host::operator()(dim_t x, dim_t y, dim_t z, dim_t w) const { return (*this)[indexOf({x, y, z, w})]; }

void Host::set(dim_t index, Number value) {
    core::dispatch(internal(type_), [&]<class T>(T element) {
        element = fromNumber<T>(value);
        std::memcpy(&bytes_.at(index * sizeof(T)), &element, sizeof(T));
    });
}

void Host::copy(dim_t index, const Host& from, dim_t fromIndex) {
    const std::size_t size = sizeOf(type_);
    std::memcpy(&bytes_.at(index * size), &from.bytes_.at(fromIndex * size), size);
}

af::array Host::upload() const {
    if (elements() == 0) return af::array(dims_, type_);
    return resultOf(af_create_array, bytes_.data(), 4U, dims_.get(), type_);
}

}  // namespace kiln::test
