// Printing, versions and sizes.
#pragma once

#include <af/defines.h>

KILN_BEGIN_C

AFAPI af_err af_print_array(af_array arr);
/// Prints `exp`, the shape and the elements, with `precision` decimals.
AFAPI af_err af_print_array_gen(const char* exp, af_array arr, int precision);
/// The same text, to be freed with af_free_host. Without `transpose`, each line is a column.
AFAPI af_err af_array_to_string(char** output, const char* exp, af_array arr, int precision, bool transpose);

/// The version of the ArrayFire interface.
AFAPI af_err af_get_version(int* major, int* minor, int* patch);
/// Kiln's own name and version, as static text.
AFAPI const char* af_get_revision(void);
/// The bytes in one element.
AFAPI af_err af_get_size_of(size_t* size, af_dtype type);

KILN_END_C

#ifdef __cplusplus
namespace af {

AFAPI void print(const char* exp, const array& arr);
AFAPI void print(const char* exp, const array& arr, int precision);
/// Free the text with `freeHost`.
AFAPI void toString(char** output, const char* exp, const array& arr, int precision = 4,
                    bool transpose = true);
AFAPI const char* toString(const char* exp, const array& arr, int precision = 4, bool transpose = true);
AFAPI size_t getSizeOf(dtype type);

}  // namespace af

/// `af_print(expression)` or `af_print(expression, precision)`.
#define af_print(...) KILN_THIRD(__VA_ARGS__, AF_PRINT2, AF_PRINT1, unused)(__VA_ARGS__)
#define KILN_THIRD(first, second, third, ...) third
#define AF_PRINT1(exp) af::print(#exp, exp);
#define AF_PRINT2(exp, precision) af::print(#exp, exp, precision);
#endif
