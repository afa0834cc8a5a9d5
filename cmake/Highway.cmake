# Defines the targets hwy::hwy and hwy::hwy_contrib.
find_package(hwy 1.0 REQUIRED CONFIG)

# These releases misspell a macro, and so do not compile under a -march with both AVX-512 and AVX-VNNI.
if(hwy_VERSION VERSION_LESS 1.0.5)
    target_compile_definitions(hwy::hwy INTERFACE HWY_BASELINE=HWY_BASELINE_TARGETS)
endif()
