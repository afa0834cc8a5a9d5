// The families of cases, and the platforms that they run on.
#pragma once

#include <arrayfire.h>

#include <functional>
#include <memory>
#include <string>
#include <vector>

#include "measure.hpp"

namespace kiln::bench {

class Baselines;
class Peer;

struct Platform {
    const char* name;
    af::Backend backend;
    std::unique_ptr<Baselines> (*makeBaselines)();
    std::unique_ptr<Peer> (*makePeer)();

    bool isCpu() const { return backend == AF_BACKEND_CPU; }
};

struct Case {
    /// What follows `<backend>/<family>/`.
    std::string name;
    /// Runs with the platform's backend active. Throws if a result is wrong.
    std::function<Measurement()> run;
};

std::vector<Case> sweepCases(const Platform& platform);
std::vector<Case> fusedCases(const Platform& platform);
std::vector<Case> programCases(const Platform& platform);
std::vector<Case> firstUseCases(const Platform& platform);
std::vector<Case> libraryCases(const Platform& platform);
std::vector<Case> operatorCases(const Platform& platform);
std::vector<Case> tensorCases(const Platform& platform);
std::vector<Case> imageCases(const Platform& platform);

/// `name/4096x64`
inline std::string withShape(std::string name, const af::dim4& shape) {
    for (dim_t axis = 0; axis < shape.ndims(); ++axis)
        name += (axis == 0 ? '/' : 'x') + std::to_string(shape[axis]);
    return name;
}

}  // namespace kiln::bench
