// If the plug-in ignored the fixture's choice, every CPU target would quietly test the same code.
#include <hwy/targets.h>

#include <algorithm>

#include "support/support.hpp"

namespace kiln::test {
namespace {

KILN_SUITE(Fixture, everyTarget());

TEST_P(Fixture, PutsItsTargetInForce) {
    EXPECT_EQ(af::getBackendId(af::range(1)), backend());
    if (onGpu()) return;

    std::array<std::array<char, 64>, 4> texts{};
    auto& [name, platform, toolkit, instructionSet] = texts;
    af::deviceInfo(name.data(), platform.data(), toolkit.data(), instructionSet.data());
    const std::int64_t allowed = target().instructionSets;
    std::vector<std::string> names;
    for (std::int64_t rest = allowed; rest != 0; rest &= rest - 1)
        names.emplace_back(hwy::TargetName(rest & -rest));
    EXPECT_EQ(std::ranges::count(names, instructionSet.data()), 1) << instructionSet.data();
}

}  // namespace
}  // namespace kiln::test
