// The vocabulary and the argument checks that every family of operations shares.
#pragma once

#include <initializer_list>
#include <optional>
#include <span>

#include "core/array.hpp"
#include "core/error.hpp"
#include "core/op.hpp"

namespace kiln::ops {

using core::Array;
using core::Dims;
using core::fail;
using core::Index;
using core::maxDims;
using core::Op;
using core::Scalar;
using core::Status;
using core::Type;

/// Throws Status::size for a negative extent or more than core::maxElements.
void checkDims(const Dims& dims, const char* argument = "dims");
/// Throws Status::argument unless it is 0 to 3.
int checkAxis(Index axis, const char* argument = "dim");
/// Throws Status::type unless it is real floating-point.
void checkRealFloating(Type type, const char* argument);
/// Throws Status::argument, which says that an empty array has no `wanted`.
void checkNotEmpty(const Array& in, const char* argument, const char* wanted);
/// Throws Status::argument if it has elements, and more than one extent above 1.
void checkVector(const Array& in, const char* argument);
/// Throws Status::argument unless `keys` is a vector with an element for each slice of the values.
void checkKeysCover(const Array& keys, const Dims& values, int axis);
/// Throws Status::size if u32 cannot number that many of the argument's elements.
void checkPositionsFit(Index count, const char* argument);

/// The only axis longer than 1, if there is just one; 0 for one element.
std::optional<int> vectorAxis(const Dims& dims);
/// What a `dim` of -1 stands for: the first axis that is longer than 1, or else 0.
int firstLongAxis(const Dims& dims);

/// The dimensions that another library is to see: `ndims`, or for -1 the first and all up to the last that is
/// not 1. Throws Status::argument if that would leave out an extent other than 1.
int axesToShow(const Dims& dims, int ndims);

/// Puts operands on one device and returns it, or null if all are empty. Operands on several devices of a
/// backend move to its active one; operands on two backends throw Status::backendMismatch.
core::Device* colocate(std::initializer_list<Array*> operands);
core::Device* colocate(std::span<Array* const> operands);

/// The same values on another device, of any backend.
Array moveTo(const Array& in, core::Device& device);

/// While a result is pending it holds its source, which an assignment must then copy. A much smaller one is
/// stored instead, so that `a(i) = a(i) + 1` costs in proportion to `i`.
Array storedIfSmall(Array result, const Array& source);

/// The first element, on the host. Throws Status::argument if there is none.
Scalar firstElement(const Array& in);

}  // namespace kiln::ops
