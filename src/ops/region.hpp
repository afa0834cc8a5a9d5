// Where the elements of a part of an array lie.
#pragma once

#include <optional>

#include "core/graph.hpp"
#include "ops/selection.hpp"

namespace kiln::ops {

/// Sequences cut a box out of an array, and index arrays then pick along some axes of the box.
class Region {
public:
    /// Checks the subscripts, and waits for the count of each mask.
    Region(const Dims& whole, const Selection& selection);
    /// The slices along `axis` at the positions in `indices`, which may not be a mask.
    Region(const Dims& whole, int axis, const Array& indices);

    const Dims& dims() const { return dims_; }
    /// Whether it has no index array, and so can be read in shared memory.
    bool isBox() const;
    /// The axis that a batched sequence runs along.
    std::optional<int> batchAxis() const { return batchAxis_; }

    /// Pending, or in the memory of `whole`.
    Array read(Array whole) const;
    /// `values` has this shape and the type of `whole`. A combiner, which needs an index array, joins each
    /// with what is there.
    void write(Array& whole, Array values, std::optional<core::Combiner> combiner = {}) const;

private:
    explicit Region(const Dims& whole);

    void narrow(int axis, const Sequence& sequence, int number);
    void narrow(int axis, const Array& indices, int number);

    Dims dims_;
    /// The box, in dense positions of the whole.
    Dims box_;
    core::Layout layout_;
    core::graph::Coordinates coordinates_;
    bool areDistinct_ = true;
    std::optional<int> batchAxis_;
};

}  // namespace kiln::ops
