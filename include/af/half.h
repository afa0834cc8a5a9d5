// The element of an f16 array.
#pragma once

/// An IEEE 754 binary16 number, as bits. It has no arithmetic on the host.
__extension__ typedef struct {
    union {
        unsigned short data_ : 16;
        struct {
            unsigned short fraction : 10;
            unsigned short exponent : 5;
            unsigned short sign : 1;
        };
    };
} af_half;

#ifdef __cplusplus
namespace af {
using half = af_half;
}  // namespace af
#endif
