// Include before Highway. Its loops are compiled for the baseline, AVX2 and AVX-512, or for NEON: each
// further instruction set would cost as much build time again, for few machines or little gain.
#pragma once

#if defined(__x86_64__)
#define HWY_DISABLED_TARGETS (~(HWY_SCALAR | HWY_EMU128 | HWY_AVX2 | HWY_AVX3))
#else
#define HWY_COMPILE_ONLY_STATIC
#endif
