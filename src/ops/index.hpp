// Reading parts of arrays, and assigning to them.
#pragma once

#include <optional>

#include "ops/selection.hpp"

namespace kiln::ops {

/// A part that sequences alone pick shares the storage.
Array pick(const Array& in, const Selection& selection);
/// The slices along an axis at the positions in a vector.
Array lookup(const Array& in, const Array& indices, Index axis);

/// Writes `value` into a part, or with an op, the part combined with `value`. In place unless `target` is
/// shared. On an error `target` is unchanged.
void assign(Array& target, const Selection& selection, const Array& value, std::optional<Op> op = {});
/// The number first takes the type of `target`.
void assign(Array& target, const Selection& selection, const Scalar& value, std::optional<Op> op = {});

}  // namespace kiln::ops
