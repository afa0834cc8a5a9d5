add_executable(regress_tests csv_test.cpp regress_test.cpp)
target_link_libraries(regress_tests PRIVATE regress_csv GTest::gmock GTest::gtest_main)
target_compile_definitions(regress_tests PRIVATE REGRESS_PATH="$<TARGET_FILE:regress>")
target_compile_options(regress_tests PRIVATE -O0)
add_dependencies(regress_tests regress)
add_test(NAME regress COMMAND regress_tests --gtest_brief=1)

# These check their own answers.
add_test(NAME conjugate_gradient COMMAND conjugate_gradient)
add_test(NAME pca COMMAND pca)
if(KILN_FFTW)
    add_test(NAME spectral_pde COMMAND spectral_pde)
endif()
