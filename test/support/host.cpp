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

core::Type internal(af::dtype type) { return static_cast<core::Type>(type); }

/// A narrow format, as its standard defines it.
struct Format {
    int exponentBits;
    int fractionBits;
    long double highest;
    bool hasInfinity = true;

    int leastExponent() const { return 2 - (1 << (exponentBits - 1)); }
    unsigned sign() const { return 1U << (exponentBits + fractionBits); }
};

Format formatOf(af::dtype type) {
    if (type == bf16) return {8, 7, 0x1.FEp127L};
    if (type == f8e4m3) return {4, 3, 448, false};
    return type == f8e5m2 ? Format{5, 2, 57344} : Format{5, 10, 65504};
}

template <class T>
Format formatOf() {
    return formatOf(static_cast<af::dtype>(core::typeOf<T>));
}

long double decode(const Format& format, unsigned bits) {
    const unsigned unit = 1U << format.fractionBits;
    const int exponent = static_cast<int>(bits % format.sign() / unit);
    const long double fraction = bits % unit;
    long double magnitude =
        std::ldexp(exponent > 0 ? fraction + unit : fraction,
                   format.leastExponent() + std::max(exponent - 1, 0) - format.fractionBits);
    if (magnitude > format.highest) magnitude = fraction == 0 ? INFINITY : NAN;
    return bits >= format.sign() ? -magnitude : magnitude;
}

unsigned encode(const Format& format, long double value) {
    const unsigned sign = std::signbit(value) ? format.sign() : 0;
    if (std::isnan(value)) return sign + format.sign() - 1;
    const long double limit =
        format.hasInfinity ? std::ldexp(2.0L, std::ilogb(format.highest)) : format.highest;
    const long double magnitude = std::min(std::abs(value), limit);
    const int exponent = std::max(std::ilogb(magnitude), format.leastExponent());
    return sign + static_cast<unsigned>(std::ldexp(exponent - format.leastExponent(), format.fractionBits) +
                                        std::rint(std::ldexp(magnitude, format.fractionBits - exponent)));
}

template <class T>
Number toNumber(T element) {
    if constexpr (scalar::isComplex<T>) {
        return {element.re, element.im};
    } else if constexpr (scalar::isNarrow<T>) {
        return decode(formatOf<T>(), element.bits);
    } else {
        return static_cast<long double>(element);
    }
}

template <class T>
T fromNumber(Number value) {
    if constexpr (scalar::isComplex<T>) {
        return {static_cast<decltype(T::re)>(value.real()), static_cast<decltype(T::re)>(value.imag())};
    } else if constexpr (scalar::isNarrow<T>) {
        return {static_cast<typename T::Bits>(encode(formatOf<T>(), value.real()))};
    } else if constexpr (std::is_integral_v<T>) {
        const long double size = std::abs(value.real());
        const auto magnitude = static_cast<std::uint64_t>(size < 0x1p64L ? size : std::fmod(size, 0x1p64L));
        return static_cast<T>(value.real() < 0 ? 0 - magnitude : magnitude);
    } else {
        return static_cast<T>(value.real());
    }
}

}  // namespace

std::string takeLastError() {
    char* text = nullptr;
    dim_t length = 0;
    af_get_last_error(&text, &length);
    std::string message = length > 0 ? text : "";
    af_free_host(text);
    return message;
}

void check(af_err error) {
    if (error != AF_SUCCESS) throw af::exception(takeLastError().c_str(), error);
}

const char* nameOf(af::dtype type) { return info(internal(type)).name; }
std::size_t sizeOf(af::dtype type) { return core::sizeOf(internal(type)); }
bool isComplex(af::dtype type) { return type == c32 || type == c64; }
bool isNarrow(af::dtype type) { return std::ranges::count(narrowTypes, type) > 0; }
bool isFloating(af::dtype type) { return isComplex(type) || isNarrow(type) || type == f32 || type == f64; }

double epsilonOf(af::dtype type) {
    if (!isFloating(type)) return 0;
    if (isNarrow(type)) return std::ldexp(1, -formatOf(type).fractionBits);
    return type == f32 || type == c32 ? 0x1p-23 : 0x1p-52;
}

long double highestOf(af::dtype type) {
    return core::dispatch(info(internal(type)).part, [type]<class T>(T) -> long double {
        if constexpr (std::is_arithmetic_v<T>) return std::numeric_limits<T>::max();
        return formatOf(type).highest;
    });
}

long double lowestOf(af::dtype type) {
    return core::dispatch(info(internal(type)).part, [type]<class T>(T) -> long double {
        if constexpr (std::is_arithmetic_v<T>) return std::numeric_limits<T>::lowest();
        return -formatOf(type).highest;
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

Host Host::everyValue(af::dtype narrow) {
    const std::size_t size = sizeOf(narrow);
    Host all(narrow, dim_t{1} << (8 * size));
    for (dim_t bits = 0; bits < all.elements(); ++bits) std::memcpy(&all.bytes_[bits * size], &bits, size);
    return all;
}

Host Host::aroundEveryTie(af::dtype narrow, af::dtype wide) {
    const Host all = everyValue(narrow);
    std::vector<Number> values;
    for (dim_t i = 0; std::isfinite(all[i].real()); ++i) {
        const long double here = all[i].real();
        const long double step =
            std::isfinite(all[i + 1].real()) ? all[i + 1].real() - here : here - all[i - 1].real();
        const auto tie = static_cast<double>(here + step / 2);
        for (const double towards : {0.0, tie, 2 * tie}) {
            const double value = wide == f64
                                     ? std::nextafter(tie, towards)
                                     : std::nextafter(static_cast<float>(tie), static_cast<float>(towards));
            values.insert(values.end(), {value, -value});
        }
    }
    return column(wide, values);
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
