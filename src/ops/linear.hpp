// A matrix product with its scale, bias and activation.
#pragma once

#include <optional>

#include "ops/matrices.hpp"

namespace kiln::ops {

struct Linear {
    MatrixForm formA = MatrixForm::plain;
    MatrixForm formB = MatrixForm::plain;
    double scale = 1;
    /// These three may be empty.
    Array scaleA{};
    Array scaleB{};
    Array bias{};
    core::Activation activation = core::Activation::identity;
    std::optional<Type> type{};
    bool allowsTf32 = false;
};

/// See kiln::linear. What the library cannot fuse stays pending.
Array linear(Array a, Array b, Linear layer);

}  // namespace kiln::ops
