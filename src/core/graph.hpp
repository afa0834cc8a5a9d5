// Adds pending nodes to the graph. Arguments are already checked: no array is empty, all are on one device,
// and shapes and types agree.
#pragma once

#include <optional>
#include <utility>

#include "core/array.hpp"
#include "core/kernel.hpp"
#include "core/random_stream.hpp"
#include "core/space.hpp"

namespace kiln::core::graph {

Array constant(Device& device, const Scalar& value, const Dims& dims);
/// Each element's own number, as u32 if that holds them all, else as u64.
Array positions(Device& device, const Dims& dims);

/// One element, of which only element-wise functions can be formed: see operator.hpp.
Array argument(Device& device, Type type);

enum class Distribution { uniform, normal };
/// Takes the next blocks of the stream, and its memory, now.
Array draw(Device& device, Generator generator, Distribution distribution, Type type, const Dims& dims,
           const std::shared_ptr<RandomStream>& stream);

/// The elements of `in` at the dense positions that `layout` gives, in shared memory where possible.
Array view(const Array& in, const Dims& dims, const Layout& layout);
/// A dense array of the elements of `in` at the positions that `map` gives for the points of `space`.
Array rearrange(const Array& in, const Dims& dims, const Space& space, const IndexMap& map);
/// For each axis, the coordinate in `in` that each element comes from; none for the element's own. They are
/// integers in range, and stretch to `dims`.
using Coordinates = std::array<std::optional<Array>, maxDims>;
Array gather(const Array& in, const Dims& dims, const Coordinates& coordinates);
/// Element x is that of `in` at x + shifts, of which at least one is not 0.
Array neighbour(const Array& in, const Shifts& shifts, Edge edge, const Scalar& fill = Scalar(0));

// The operands of these stretch to `dims` along their axes of 1.
Array cast(const Array& in, Type type);
Array apply(Op op, const Array& in);
Array apply(Op op, const Array& lhs, const Array& rhs, const Dims& dims);
Array select(const Array& condition, const Array& whereTrue, const Array& whereFalse, const Dims& dims);

Array reduce(Combiner combiner, const Array& in, AxisSet axes);
/// For a combiner that tracks positions: the value, and its number among the points of `axes` as u32.
std::pair<Array, Array> locate(Combiner combiner, const Array& in, AxisSet axes);

}  // namespace kiln::core::graph
