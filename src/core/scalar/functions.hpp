// A function for every row of the op table, for each type of its domain but the narrow ones.
#pragma once

#include "core/scalar/complex.hpp"
#include "core/scalar/real.hpp"
