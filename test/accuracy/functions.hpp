// Every floating function of af/arith.h that rounds, in one form, with what it promises.
#pragma once

#include <functional>
#include <string>
#include <vector>

#include "support/host.hpp"

namespace kiln::test {

struct Sample {
    Number x;
    Number y;
    Number expected;
    bool onGpu;
};

struct Function {
    std::string name;
    std::function<af::array(const af::array&, const af::array&)> actual;
    std::function<Number(Number, Number)> expected;
    double ulps;
    double ulpsOnGpu = ulps;
    /// By how much the unit of error is wider at this sample: infinitely, where nothing is promised.
    long double (*allowance)(const Sample&) = [](const Sample&) { return 1.0L; };
};

std::vector<Function> functionsOf(af::dtype type);

}  // namespace kiln::test
