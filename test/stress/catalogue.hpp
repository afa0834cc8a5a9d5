// The public functions as one table, so that a kind of fault can be sought in all of them.
#pragma once

#include <string_view>
#include <vector>

#include "stress/operands.hpp"

namespace kiln::test {

struct Call {
    /// Its source.
    std::string_view text;
    Results (*function)(af::array& a, const af::array& b, int axis);

    Results operator()(Operands& in, int axis) const { return function(in.a, in.b, axis); }
    bool takesAxis() const { return text.find("axis") != std::string_view::npos; }
    /// 0, and 1 too if it takes an axis.
    std::vector<int> axesOfAMatrix() const { return takesAxis() ? std::vector{0, 1} : std::vector{0}; }
};

struct Family {
    const char* name;
    std::vector<Call> calls;
    bool needsFft = false;
    /// Of the operands.
    af::dtype type = f32;
};

inline const char* nameOf(const Family* family) { return family->name; }

std::vector<const Family*> everyFamily();
/// Those whose calls write to `a`, and do so last.
std::vector<const Family*> everyFamilyOfWrites();

class FamilyTest : public BackendTestOver<const Family*> {
protected:
    void SetUp() override;
    const std::vector<Call>& calls() const { return subject()->calls; }
    af::dtype type() const { return subject()->type; }
};

}  // namespace kiln::test

/// As KILN_SUITE_OVER, for a FamilyTest.
#define KILN_SUITE_OVER_FAMILIES(Suite, families) KILN_SUITE_WITH(FamilyTest, Suite, everyBackend(), families)
