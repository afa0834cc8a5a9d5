// The fixture and the operands of tests on arrays with more elements than 31 or 32 bits can count.
#pragma once

#include <algorithm>
#include <array>
#include <functional>
#include <limits>

#include "support/support.hpp"

namespace kiln::test {

/// A prime, so that a position which has wrapped around finds another value.
inline constexpr dim_t period = 251;
/// As many as u32 can number.
inline constexpr dim_t mostPositions = std::numeric_limits<unsigned>::max();

/// The period divides the columns, but not the rows.
struct Size {
    const char* name;
    dim_t rows;
    dim_t columns;
};
inline constexpr Size past31Bits{"past31Bits", 46349, 185 * period};
inline constexpr Size past32Bits{"past32Bits", 65537, 262 * period};
inline constexpr std::array bothSizes{past31Bits, past32Bits};

inline const char* nameOf(const Size& size) { return size.name; }
inline std::ostream& operator<<(std::ostream& out, const Size& size) { return out << size.name; }

using ValueAt = std::function<Number(dim_t)>;

class LargeTest : public BackendTestOver<Size> {
protected:
    void TearDown() override;

    dim_t rows() const { return subject().rows; }
    dim_t columns() const { return subject().columns; }
    dim_t elements() const { return rows() * columns(); }
    af::array asMatrix(const af::array& in) const { return af::moddims(in, rows(), columns()); }
    /// As many elements of a column as can have positions.
    af::array numberedPart(const af::array& in) const;

    // Columns of `elements()`.

    /// Pending, in s64.
    af::array positions() const { return af::range(af::dim4(elements()), 0, s64); }
    /// Stored, in u8: each position modulo the period.
    af::array sawtooth() const;
    /// Pending: each position divided by `stairLength()`, which ascends to less than 64.
    af::array stairs(af::dtype type) const;
    dim_t stairLength() const;
    dim_t stairCount() const { return (elements() - 1) / stairLength() + 1; }
};

/// Of the active device.
double memoryInGigabytes();

af::array stored(af::array in);
/// From `first`, up to but not including `last`.
af::seq between(dim_t first, dim_t last);
/// Of `count` elements of the sawtooth, at a stride that the period does not divide.
dim_t sumOfSawtooth(dim_t first, dim_t count, dim_t stride = 1);

/// The first and the last position, and those on each side of 2^31 and 2^32.
std::vector<dim_t> landmarks(dim_t elements);
/// The type, the number of elements, and those at the landmarks, which reach the host through no kernel.
testing::AssertionResult matchesAtLandmarks(const af::array& actual, af::dtype type, dim_t elements,
                                            const ValueAt& valueAt, const Tolerance& tolerance = {});
/// Every element, by a reduction on the device. `expected` may stretch.
testing::AssertionResult equalsEverywhere(const af::array& actual, const af::array& expected);
/// Both checks, of u8 values that depend on the position modulo the period.
testing::AssertionResult repeats(const af::array& actual, dim_t elements, const ValueAt& valueInPeriod);

}  // namespace kiln::test

/// Declares a suite whose cases are named as `Suite.Case/past32Bits_cuda`.
#define KILN_LARGE_SUITE(Suite, sizes) KILN_SUITE_WITH(LargeTest, Suite, everyBackend(), sizes)

/// Skips the case unless the device has so many bytes for each element.
#define KILN_NEEDS_BYTES_EACH(bytes)                                            \
    if (const double needed = 1e-9 * static_cast<double>(elements()) * (bytes); \
        needed > memoryInGigabytes())                                           \
    GTEST_SKIP() << "needs " << needed << " GB, but the device has " << memoryInGigabytes()
