// Old names of C++ functions.
#pragma once

#include <af/defines.h>

#ifdef __cplusplus
namespace af {

AF_DEPRECATED("use getDeviceCount") AFAPI int devicecount();
AF_DEPRECATED("use getDevice") AFAPI int deviceget();
AF_DEPRECATED("use setDevice") AFAPI void deviceset(int device);
AF_DEPRECATED("use deviceInfo")
AFAPI void deviceprop(char* d_name, char* d_platform, char* d_toolkit, char* d_compute);

AF_DEPRECATED("use allTrue") AFAPI array alltrue(const array& in, int dim = -1);
AF_DEPRECATED("use anyTrue") AFAPI array anytrue(const array& in, int dim = -1);
AF_DEPRECATED("use product") AFAPI array mul(const array& in, int dim = -1);
template <typename T>
AF_DEPRECATED("use allTrue")
T alltrue(const array& in);
template <typename T>
AF_DEPRECATED("use anyTrue")
T anytrue(const array& in);
template <typename T>
AF_DEPRECATED("use product")
T mul(const array& in);

AF_DEPRECATED("use setUnique") AFAPI array setunique(const array& in, bool is_sorted = false);
AF_DEPRECATED("use setUnion")
AFAPI array setunion(const array& first, const array& second, bool is_unique = false);
AF_DEPRECATED("use setIntersect")
AFAPI array setintersect(const array& first, const array& second, bool is_unique = false);

AF_DEPRECATED("use convolve") AFAPI array filter(const array& image, const array& kernel);
AF_DEPRECATED("use loadImage") AFAPI array loadimage(const char* filename, bool is_color = false);
AF_DEPRECATED("use saveImage") AFAPI void saveimage(const char* filename, const array& in);
AF_DEPRECATED("use gaussianKernel")
AFAPI array gaussiankernel(int rows, int cols, double sig_r = 0, double sig_c = 0);
AF_DEPRECATED("use histEqual") AFAPI array histequal(const array& in, const array& hist);
AF_DEPRECATED("use colorSpace") AFAPI array colorspace(const array& image, CSpace to, CSpace from);

}  // namespace af
#endif
