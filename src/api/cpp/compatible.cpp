// af/compatible.h
#include "api/cpp/call.hpp"

// Instantiating a deprecated template counts as using it.
#pragma GCC diagnostic ignored "-Wdeprecated-declarations"

namespace af {

int devicecount() { return getDeviceCount(); }
int deviceget() { return getDevice(); }
void deviceset(int device) { setDevice(device); }
void deviceprop(char* d_name, char* d_platform, char* d_toolkit, char* d_compute) {
    deviceInfo(d_name, d_platform, d_toolkit, d_compute);
}

array alltrue(const array& in, int dim) { return allTrue(in, dim); }
array anytrue(const array& in, int dim) { return anyTrue(in, dim); }
array mul(const array& in, int dim) { return product(in, dim); }

template <class T>
T alltrue(const array& in) {
    return allTrue<T>(in);
}
template <class T>
T anytrue(const array& in) {
    return anyTrue<T>(in);
}
template <class T>
T mul(const array& in) {
    return product<T>(in);
}

#define INSTANTIATE(T)                         \
    template AFAPI T alltrue<T>(const array&); \
    template AFAPI T anytrue<T>(const array&); \
    template AFAPI T mul<T>(const array&);
NUMBER_TYPES(INSTANTIATE)

array setunique(const array& in, bool is_sorted) { return setUnique(in, is_sorted); }
array setunion(const array& first, const array& second, bool is_unique) {
    return setUnion(first, second, is_unique);
}
array setintersect(const array& first, const array& second, bool is_unique) {
    return setIntersect(first, second, is_unique);
}

array filter(const array& image, const array& kernel) { return convolve(image, kernel); }
array loadimage(const char* filename, bool is_color) { return loadImage(filename, is_color); }
void saveimage(const char* filename, const array& in) { saveImage(filename, in); }
array gaussiankernel(int rows, int cols, double sig_r, double sig_c) {
    return gaussianKernel(rows, cols, sig_r, sig_c);
}
array histequal(const array& in, const array& hist) { return histEqual(in, hist); }
array colorspace(const array& image, CSpace to, CSpace from) { return colorSpace(image, to, from); }

}  // namespace af
