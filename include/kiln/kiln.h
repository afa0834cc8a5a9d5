// All of Kiln's additions to the ArrayFire interface. <arrayfire.h> has only the first three: the others
// bring std::array or std::span, which would make `array` and `span` ambiguous in programs that use both
// namespaces, or an operator<< that a program may define itself.
#pragma once

// clang-format off
#include <kiln/arrays.h>
#include <kiln/linalg.h>
#include <kiln/precision.h>

#include <kiln/capture.h>
#include <kiln/cuda_kernel.h>
#include <kiln/dlpack.h>
#include <kiln/npy.h>
#include <kiln/operators.h>
#include <kiln/std.h>
#include <kiln/stream.h>
// clang-format on
