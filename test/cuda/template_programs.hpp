// Programs that between them take every path through the templates of generated kernels. Their extents end
// in partial units and tiles, and their values are whole numbers, so results are exact in any order.
#pragma once

#include <span>

#include "support/support.hpp"

namespace kiln::test {

/// Gives a stored array of small whole numbers, in the type and the layout that are being tested.
using MakeOperand = std::function<af::array(const af::dim4&)>;

struct TemplateProgram {
    const char* name;
    std::vector<af::array> (*run)(const MakeOperand& make);
};

std::span<const TemplateProgram> templatePrograms();

}  // namespace kiln::test
