// The ArrayFire interface with all of Kiln's additions. <arrayfire.h> has only kiln/arrays.h, kiln/linalg.h
// and kiln/precision.h: the others bring std::array or std::span, which would make `array` and `span`
// ambiguous in programs that use both namespaces, or an operator<< that a program may define itself.
#pragma once

#include <arrayfire.h>
#include <kiln/capture.h>
#include <kiln/cuda_kernel.h>
#include <kiln/dlpack.h>
#include <kiln/least_squares.h>
#include <kiln/npy.h>
#include <kiln/operators.h>
#include <kiln/std.h>
#include <kiln/stream.h>
