// Runs the examples of the manual, and checks each result that they state.
#include <iomanip>
#include <sstream>

#include "library/signals.hpp"
#include "support/support.hpp"

namespace kiln::test {
namespace {

/// A number as `printf("%.4g")` gives it, but whole numbers in full.
template <class T>
requires std::is_arithmetic_v<T> std::string show(T number) {
    std::ostringstream text;
    text << std::boolalpha << std::setprecision(4) << number;
    return text.str();
}

std::string show(af::dtype type) { return nameOf(type); }

std::string show(const af::dim4& dims) {
    std::string text = show(dims[0]);
    for (unsigned axis = 1; axis < std::max<dim_t>(dims.ndims(), 2); ++axis) text += "x" + show(dims[axis]);
    return text;
}

/// A real matrix, row by row.
std::string show(const af::array& matrix) {
    const Host host(matrix);
    EXPECT_TRUE(host.dims().ndims() <= 2 && !isComplex(host.type()));
    std::string text = "[";
    for (dim_t row = 0; row < host.dims()[0]; ++row) {
        for (dim_t column = 0; column < host.dims()[1]; ++column)
            text += (column > 0 ? " " : row > 0 ? "; " : "") + show(host(row, column).real());
    }
    return text + "]";
}

std::string outcomeOf(const std::function<std::string()>& expression) {
    try {
        return expression();
    } catch (const af::exception& error) {
        return std::string("throws ") + error.what();
    }
}

}  // namespace
}  // namespace kiln::test

#define EXAMPLE(name) TEST_P(Guide, name)
#define STATES(result, ...) \
    EXPECT_EQ(kiln::test::outcomeOf([&] { return kiln::test::show(__VA_ARGS__); }), result)

// Outside Kiln's namespaces, as a user's code is.
namespace {

using namespace af;

KILN_SUITE(Guide, kiln::test::everyBackend());

#include "capture_examples.inc"
#include "extending_examples.inc"
#include "guide_examples.inc"
#include "images_examples.inc"
#include "numerics_examples.inc"
#include "precision_examples.inc"

}  // namespace
