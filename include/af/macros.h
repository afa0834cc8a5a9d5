// Debugging messages that carry their file and line.
#pragma once

#include <af/device.h>
#include <stdio.h>

#ifndef AF_MSG
/// Takes the arguments of printf.
#define AF_MSG(...)                            \
    do {                                       \
        printf("%s:%d: ", __FILE__, __LINE__); \
        printf(__VA_ARGS__);                   \
        putchar('\n');                         \
    } while (0);
#endif

/// Prints the memory use of the active device.
#define AF_MEM_INFO(msg)                                                              \
    do {                                                                              \
        printf("%s:%d: ", __FILE__, __LINE__);                                        \
        if (af_print_mem_info(msg, -1) != AF_SUCCESS) printf("%s: no device\n", msg); \
    } while (0)
