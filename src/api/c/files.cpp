// af/util.h: arrays in files
#include "api/c/call.hpp"
#include "ops/array_file.hpp"

using namespace kiln;
using namespace kiln::api;

af_err af_save_array(int* index, const char* key, af_array arr, const char* filename, bool append) {
    if (append) return PRODUCE(index, ops::appendArray(REQUIRED(filename), REQUIRED(key), ARRAY(arr)));
    return produce(__func__, index, "index", [&] {
        ops::saveArray(REQUIRED(filename), REQUIRED(key), ARRAY(arr));
        return 0;
    });
}

af_err af_read_array_index(af_array* out, const char* filename, unsigned index) {
    return PRODUCE(out, ops::readArray(REQUIRED(filename), index));
}

af_err af_read_array_key(af_array* out, const char* filename, const char* key) {
    return PRODUCE(out, ops::readArray(REQUIRED(filename), REQUIRED(key)));
}

af_err af_read_array_key_check(int* index, const char* filename, const char* key) {
    return PRODUCE(index, ops::findArray(REQUIRED(filename), REQUIRED(key)).value_or(-1));
}
