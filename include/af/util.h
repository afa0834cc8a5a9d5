// Printing, array files, versions and sizes.
#pragma once

#include <af/defines.h>

KILN_BEGIN_C

AFAPI af_err af_print_array(af_array arr);
/// Prints `exp`, the shape and the elements, with `precision` decimals.
AFAPI af_err af_print_array_gen(const char* exp, af_array arr, int precision);
/// The same text, to be freed with af_free_host. Without `transpose`, each line is a column.
AFAPI af_err af_array_to_string(char** output, const char* exp, af_array arr, int precision, bool transpose);

/// Writes a file of this one array, or with `append` adds it to those that the file has, and gives its
/// position. If that fails or is interrupted, the file keeps its earlier arrays.
AFAPI af_err af_save_array(int* index, const char* key, af_array arr, const char* filename, bool append);
/// The array at that position, from 0.
AFAPI af_err af_read_array_index(af_array* out, const char* filename, unsigned index);
/// The first array of that key.
AFAPI af_err af_read_array_key(af_array* out, const char* filename, const char* key);
/// Its position, or -1 if there is none.
AFAPI af_err af_read_array_key_check(int* index, const char* filename, const char* key);

/// The version of the ArrayFire interface.
AFAPI af_err af_get_version(int* major, int* minor, int* patch);
/// Kiln's own name and version, as static text.
AFAPI const char* af_get_revision(void);
/// The bytes in one element.
AFAPI af_err af_get_size_of(size_t* size, af_dtype type);
/// While it is on, an error's message ends with a stack trace, as far as there is room. It starts off.
AFAPI af_err af_set_enable_stacktrace(int is_enabled);
/// ArrayFire's pattern for its contributors, which computes nothing: it gives an empty array of the type of
/// `in`.
AFAPI af_err af_example_function(af_array* out, af_array in, af_someenum_t param);

KILN_END_C

#ifdef __cplusplus
namespace af {

/// Prints `exp`, the shape and the elements, with `precision` decimals or else 4.
AFAPI void print(const char* exp, const array& arr);
AFAPI void print(const char* exp, const array& arr, int precision);
/// The same text, to be freed with `freeHost`. Without `transpose`, each line is a column.
AFAPI void toString(char** output, const char* exp, const array& arr, int precision = 4,
                    bool transpose = true);
AFAPI const char* toString(const char* exp, const array& arr, int precision = 4, bool transpose = true);

/// Writes a file of this one array, or with `append` adds it to a file. Returns the array's position there.
AFAPI int saveArray(const char* key, const array& arr, const char* filename, bool append = false);
/// The array at that position in such a file, or the first of that key.
AFAPI array readArray(const char* filename, unsigned index);
AFAPI array readArray(const char* filename, const char* key);
/// The position of the first array of that key, or -1.
AFAPI int readArrayCheck(const char* filename, const char* key);

/// The bytes in one element.
AFAPI size_t getSizeOf(dtype type);
/// Computes nothing. See af_example_function.
AFAPI array exampleFunction(const array& in, af_someenum_t param);

}  // namespace af

/// `af_print(expression)` or `af_print(expression, precision)`.
#define af_print(...) KILN_THIRD(__VA_ARGS__, AF_PRINT2, AF_PRINT1, unused)(__VA_ARGS__)

#define KILN_THIRD(first, second, third, ...) third
#define AF_PRINT1(exp) af::print(#exp, exp);
#define AF_PRINT2(exp, precision) af::print(#exp, exp, precision);
#endif
