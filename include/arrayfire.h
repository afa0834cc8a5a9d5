// The whole interface of Kiln: that of ArrayFire, and the additions.
#pragma once

#include <af/algorithm.h>
#include <af/arith.h>
#include <af/array.h>
#include <af/backend.h>
#include <af/blas.h>
#include <af/complex.h>
#include <af/constants.h>
#include <af/data.h>
#include <af/device.h>
#include <af/exception.h>
#include <af/half.h>
#include <af/index.h>
#include <af/lapack.h>
#include <af/random.h>
#include <af/seq.h>
#include <af/signal.h>
#include <af/statistics.h>
#include <af/timing.h>
#include <af/util.h>
#include <af/version.h>
#include <kiln/kiln.h>
