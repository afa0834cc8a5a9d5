#include "large/large.hpp"

#include <bit>
#include <memory>
#include <regex>
#include <stdexcept>

namespace kiln::test {
namespace {

/// Pending, with a column for each period.
af::array periods(dim_t elements, const ValueAt& valueInPeriod) {
    return af::tile(Host::generate(u8, {period}, valueInPeriod).upload(), af::dim4(1, elements / period));
}

int stairBits(dim_t elements) { return static_cast<int>(std::bit_width<std::uint64_t>(elements)) - 6; }

}  // namespace

void LargeTest::TearDown() {
    af::deviceGC();
    BackendTestOver::TearDown();
}

af::array LargeTest::numberedPart(const af::array& in) const {
    return in(between(0, std::min(elements(), mostPositions)));
}

af::array LargeTest::sawtooth() const {
    return af::flat(stored(periods(elements(), [](dim_t i) { return i; })));
}

af::array LargeTest::stairs(af::dtype type) const { return (positions() >> stairBits(elements())).as(type); }

dim_t LargeTest::stairLength() const { return dim_t{1} << stairBits(elements()); }

double memoryInGigabytes() {
    const std::unique_ptr<const char, void (*)(const void*)> text(af::infoString(), af::freeHost);
    std::cmatch found;
    // The active device's number is in brackets.
    if (!std::regex_search(text.get(), found, std::regex(R"(\[\d+\].*?(\d+) MB)")))
        throw std::runtime_error(std::string("no size of memory in: ") + text.get());
    return std::stod(found[1]) * 0x1p20 * 1e-9;
}

af::array stored(af::array in) {
    in.eval();
    return in;
}

af::seq between(dim_t first, dim_t last) {
    return {static_cast<double>(first), static_cast<double>(last - 1)};
}

dim_t sumOfSawtooth(dim_t first, dim_t count, dim_t stride) {
    dim_t sum = count / period * (period * (period - 1) / 2);
    for (dim_t i = 0; i < count % period; ++i) sum += (first + i * stride) % period;
    return sum;
}

std::vector<dim_t> landmarks(dim_t elements) {
    std::vector<dim_t> places{0};
    for (const dim_t edge : {dim_t{1} << 31, dim_t{1} << 32}) {
        for (dim_t place = edge - 2; place < std::min(edge + 2, elements - 1); ++place)
            places.push_back(place);
    }
    places.push_back(elements - 1);
    return places;
}

testing::AssertionResult matchesAtLandmarks(const af::array& actual, af::dtype type, dim_t elements,
                                            const ValueAt& valueAt, const Tolerance& tolerance) {
    if (actual.elements() != elements)
        return testing::AssertionFailure() << actual.elements() << " elements, not " << elements;
    actual.eval();
    const af::array column = af::flat(actual);
    for (const dim_t place : landmarks(elements)) {
        testing::AssertionResult result =
            matches(column(between(place, place + 1)), Host::column(type, {valueAt(place)}), tolerance);
        if (!result) return result << ", at position " << place;
    }
    return testing::AssertionSuccess();
}

testing::AssertionResult equalsEverywhere(const af::array& actual, const af::array& expected) {
    if (actual.isempty() || expected.isempty()) return testing::AssertionFailure() << "nothing to compare";
    const auto wrong = af::count<dim_t>(actual != expected);
    if (wrong == 0) return testing::AssertionSuccess();
    return testing::AssertionFailure() << wrong << " of " << actual.elements() << " elements differ";
}

testing::AssertionResult repeats(const af::array& actual, dim_t elements, const ValueAt& valueInPeriod) {
    const testing::AssertionResult result =
        matchesAtLandmarks(actual, u8, elements, [&](dim_t i) { return valueInPeriod(i % period); });
    if (!result) return result;
    return equalsEverywhere(af::moddims(actual, period, elements / period), periods(elements, valueInPeriod));
}

}  // namespace kiln::test
