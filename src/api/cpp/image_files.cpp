// The files of af/image.h
#include "api/cpp/call.hpp"

using kiln::api::toC;

namespace af {

array loadImage(const char* filename, bool is_color) { return MAKE(af_load_image, filename, is_color); }
void saveImage(const char* filename, const array& in) { CALL(af_save_image(filename, toC(in))); }

array loadImageNative(const char* filename) { return MAKE(af_load_image_native, filename); }
void saveImageNative(const char* filename, const array& in) { CALL(af_save_image_native(filename, toC(in))); }

array loadImageMem(const void* ptr) { return MAKE(af_load_image_memory, ptr); }
void* saveImageMem(const array& in, imageFormat format) { return QUERY(af_save_image_memory, in, format); }
void deleteImageMem(void* ptr) { CALL(af_delete_image_memory(ptr)); }

bool isImageIOAvailable() { return QUERY(af_is_image_io_available); }

}  // namespace af
