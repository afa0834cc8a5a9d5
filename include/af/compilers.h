// Language features that programs may test for. Kiln needs C++11, which has all but relaxed constexpr.
#pragma once

#ifdef __cplusplus
#define AF_COMPILER_CXX_RVALUE_REFERENCES 1
#define AF_COMPILER_CXX_NOEXCEPT 1
#define AF_COMPILER_CXX_VARIADIC_TEMPLATES 1
#define AF_COMPILER_CXX_GENERALIZED_INITIALIZERS 1
#define AF_COMPILER_CXX_ALIGNAS 1
#define AF_COMPILER_CXX_STATIC_ASSERT 1
#define AF_NOEXCEPT noexcept
#define AF_NOEXCEPT_EXPR(condition) noexcept(condition)
#define AF_STATIC_ASSERT(condition) static_assert(condition, #condition)
#define AF_STATIC_ASSERT_MSG(condition, message) static_assert(condition, message)

#if __cplusplus >= 201402L
#define AF_COMPILER_CXX_RELAXED_CONSTEXPR 1
#define AF_CONSTEXPR constexpr
#else
#define AF_COMPILER_CXX_RELAXED_CONSTEXPR 0
#define AF_CONSTEXPR
#endif
#endif
