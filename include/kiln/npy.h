// NumPy's .npy files. Element (i, j, k, l) is a[i, j, k, l], whichever order a file has. See docs/files.md.
#pragma once

#include <af/array.h>
#include <af/defines.h>

typedef enum {
    /// The first axis is the fastest, as in Kiln.
    KILN_ORDER_FORTRAN = 0,
    /// The last axis is the fastest. It costs a transpose, and suits programs that read no other order.
    KILN_ORDER_C = 1
} kiln_order;

typedef enum { KILN_LITTLE_ENDIAN = 0, KILN_BIG_ENDIAN = 1 } kiln_byte_order;

KILN_BEGIN_C

/// See kiln::loadNpy and kiln::saveNpy.
AFAPI af_err kiln_load_npy(af_array* out, const char* path);
AFAPI af_err kiln_save_npy(const char* path, af_array in, kiln_order order, int ndims,
                           kiln_byte_order byte_order);

KILN_END_C

#ifdef __cplusplus
#include <string>

namespace kiln {

/// The file's array, on the active device. It may have up to 4 dimensions, and any type that Kiln has. A
/// shape of (n,) gives a column, and one of () a single element.
AFAPI af::array loadNpy(const std::string& path);

/// Writes what numpy.save would, and replaces an earlier file only once the new one is whole. `ndims` is the
/// length of NumPy's shape: 0 to 4, or -1 to leave out the trailing extents of 1, other than the first. So a
/// column has the shape (n,), or (n, 1) with an `ndims` of 2.
AFAPI void saveNpy(const std::string& path, const af::array& in, kiln_order order = KILN_ORDER_FORTRAN,
                   int ndims = -1, kiln_byte_order byte_order = KILN_LITTLE_ENDIAN);

}  // namespace kiln
#endif
