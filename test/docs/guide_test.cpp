// Runs the examples of the manual, and checks each result that they state.
#include <iomanip>
#include <sstream>

#include "library/signals.hpp"
#include "manual_includes.inc"
#include "support/scratch_directory.hpp"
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

/// While it exists, files with relative names go to a directory of their own.
class InScratchDirectory {
public:
    InScratchDirectory() { std::filesystem::current_path(scratch_.path()); }
    ~InScratchDirectory() { std::filesystem::current_path(previous_); }

private:
    ScratchDirectory scratch_;
    std::filesystem::path previous_ = std::filesystem::current_path();
};

}  // namespace
}  // namespace kiln::test

#define EXAMPLE(name) TEST_P(Guide, name)
#define NEEDS(condition) \
    if (!(condition)) GTEST_SKIP() << "it needs " #condition
#define STATES(result, ...) \
    EXPECT_EQ(kiln::test::outcomeOf([&] { return kiln::test::show(__VA_ARGS__); }), result)

// Outside Kiln's namespaces, as a user's code is.
namespace {

using namespace af;
using kiln::test::InScratchDirectory;

KILN_SUITE(Guide, kiln::test::everyBackend());

// An example may name a result only to show its type, and may reuse a name that its page is given.
#pragma GCC diagnostic ignored "-Wunused-variable"
#pragma GCC diagnostic ignored "-Wshadow"
#include "manual_fragments.inc"

}  // namespace
