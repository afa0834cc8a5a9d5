// Arrays on the host, of any element type. Nothing here uses Kiln's conversions, so it can judge them.
#pragma once

#include <arrayfire.h>

#include <array>
#include <complex>
#include <cstddef>
#include <cstdint>
#include <functional>
#include <string>
#include <vector>

namespace kiln::test {

/// Holds any element of any type exactly.
using Number = std::complex<long double>;
using Coordinates = std::array<dim_t, 4>;

/// ArrayFire's, from the lowest rank in promotion to the highest.
inline constexpr std::array allTypes{b8, s8, u8, s16, u16, s32, u32, s64, u64, f16, f32, f64, c32, c64};
inline constexpr std::array integerTypes{s8, u8, s16, u16, s32, u32, s64, u64};
inline constexpr std::array realTypes{f16, f32, f64};
inline constexpr std::array narrowTypes{f8e5m2, f8e4m3, bf16, f16};
inline constexpr std::array complexTypes{c32, c64};
/// One type of each size, for operations that only move elements.
inline constexpr std::array typeOfEachSize{u8, s16, f32, s64, c64};

const char* nameOf(af::dtype type);
std::size_t sizeOf(af::dtype type);
bool isComplex(af::dtype type);
bool isNarrow(af::dtype type);
/// Real or complex floating point.
bool isFloating(af::dtype type);
/// The distance from 1 to the next value; 0 for an integer.
double epsilonOf(af::dtype type);
/// The finite range, of a part if the type is complex.
long double lowestOf(af::dtype type);
long double highestOf(af::dtype type);

/// Of this thread. Empty if there is none.
std::string takeLastError();
/// Throws the message of a C function that has failed.
void check(af_err error);

/// Calls a C function whose first argument receives an array.
template <class Function, class... Arguments>
af::array resultOf(Function function, Arguments... arguments) {
    af_array handle = nullptr;
    check(function(&handle, arguments...));
    return af::array(handle);
}

/// Dense elements, fastest axis first.
class Host {
public:
    /// All zero.
    Host(af::dtype type, const af::dim4& dims);
    Host(af::dtype type, const af::dim4& dims, const std::vector<Number>& values);
    /// Downloads, and so evaluates.
    explicit Host(const af::array& array);

    static Host column(af::dtype type, const std::vector<Number>& values);
    static Host generate(af::dtype type, const af::dim4& dims, const std::function<Number(dim_t)>& valueAt);
    /// Uniform in [low, high), both parts of a complex value; whole for an integer type, and 0 or 1 for b8.
    static Host random(af::dtype type, const af::dim4& dims, std::uint64_t seed, double low = -8,
                       double high = 8);
    /// Whole numbers in [low, high] for every type, so that sums are exact in any order.
    static Host randomWhole(af::dtype type, const af::dim4& dims, std::uint64_t seed, int low = -8,
                            int high = 8);
    /// A column of all the bit patterns of a narrow type.
    static Host everyValue(af::dtype narrow);
    /// In f32 or f64: each number midway between two of a narrow type, or past its largest, and its two
    /// neighbours.
    static Host aroundEveryTie(af::dtype narrow, af::dtype wide);

    af::dtype type() const { return type_; }
    const af::dim4& dims() const { return dims_; }
    dim_t elements() const { return dims_.elements(); }
    const std::vector<std::byte>& bytes() const { return bytes_; }
    void* data() { return bytes_.data(); }

    dim_t indexOf(const Coordinates& at) const;
    Coordinates coordinatesOf(dim_t index) const;

    Number operator[](dim_t index) const;
    Number operator()(dim_t x, dim_t y = 0, dim_t z = 0, dim_t w = 0) const;
    /// Rounds to a floating type and wraps to an integer one, b8 included.
    void set(dim_t index, Number value);
    /// Copies the bits of an element of the same type.
    void copy(dim_t index, const Host& from, dim_t fromIndex);

    /// A new array on the active backend.
    af::array upload() const;

private:
    af::dtype type_;
    af::dim4 dims_;
    std::vector<std::byte> bytes_;
};

}  // namespace kiln::test
