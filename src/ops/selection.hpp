// The indices of one call, which say what part of an array is meant.
#pragma once

#include <boost/container/static_vector.hpp>
#include <variant>

#include "ops/common.hpp"

namespace kiln::ops {

/// As af_seq: both ends are inclusive, negative ones count from the end, and the default is the whole axis.
struct Sequence {
    double begin = 1;
    double end = 1;
    double step = 0;
    /// It numbers the rounds of a gfor, which lie along axis 3 of whatever is read or assigned.
    bool isBatch = false;
};

/// An array is a mask if it is b8. Otherwise it holds positions, which `Op::mirror` brings into range.
using Subscript = std::variant<Sequence, Array>;

/// A subscript for each leading axis; the other axes are taken whole. A single one runs over all elements in
/// order, and then a vector keeps its orientation and anything else gives a column.
using Selection = boost::container::static_vector<Subscript, maxDims>;

}  // namespace kiln::ops
