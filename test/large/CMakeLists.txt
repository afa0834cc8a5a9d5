file(GLOB large_sources CONFIGURE_DEPENDS *.cpp)
add_executable(kiln_large_tests ${large_sources})
target_link_libraries(kiln_large_tests PRIVATE kiln_test_support)
add_large_test(large_arrays kiln_large_tests)
