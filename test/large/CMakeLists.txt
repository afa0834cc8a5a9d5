file(GLOB large_sources CONFIGURE_DEPENDS *.cpp)
add_executable(kiln_large_tests ${large_sources})
use_test_support(kiln_large_tests)
add_large_test(large_arrays kiln_large_tests)
