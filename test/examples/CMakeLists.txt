# Builds EXAMPLE_test.cpp, which finds the program at the macro EXAMPLE_PATH.
function(add_example_test example library)
    string(TOUPPER ${example} macro)
    add_executable(${example}_tests ${example}_test.cpp ${ARGN})
    target_link_libraries(${example}_tests PRIVATE ${library} GTest::gmock GTest::gtest_main)
    target_compile_definitions(${example}_tests PRIVATE ${macro}_PATH="$<TARGET_FILE:${example}>")
    add_dependencies(${example}_tests ${example})
    add_test(NAME ${example} COMMAND ${example}_tests --gtest_brief=1)
endfunction()

add_example_test(regress regress_csv csv_test.cpp)
if(TARGET fit_image)
    add_example_test(fit_image fit_image_parts)
endif()
if(TARGET kiln_image_libraries)
    add_example_test(count_objects kiln)
endif()

# These check their own answers.
add_test(NAME conjugate_gradient COMMAND conjugate_gradient)
add_test(NAME pca COMMAND pca)
if(KILN_FFTW)
    add_test(NAME spectral_pde COMMAND spectral_pde)
endif()
