// Language features that programs may test for. Kiln needs C++11, which has them all.
#pragma once

#ifdef __cplusplus
#define AF_COMPILER_CXX_RVALUE_REFERENCES 1
#define AF_COMPILER_CXX_NOEXCEPT 1
#define AF_COMPILER_CXX_VARIADIC_TEMPLATES 1
#define AF_COMPILER_CXX_GENERALIZED_INITIALIZERS 1
#define AF_NOEXCEPT noexcept
#endif
