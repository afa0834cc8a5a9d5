// af/util.h: arrays in files
#include "api/cpp/call.hpp"

using namespace kiln::api;

namespace af {

int saveArray(const char* key, const array& arr, const char* filename, bool append) {
    return QUERY(af_save_array, key, arr, filename, append);
}

array readArray(const char* filename, unsigned index) { return MAKE(af_read_array_index, filename, index); }
array readArray(const char* filename, const char* key) { return MAKE(af_read_array_key, filename, key); }
int readArrayCheck(const char* filename, const char* key) {
    return QUERY(af_read_array_key_check, filename, key);
}

}  // namespace af
