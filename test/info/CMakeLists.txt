add_executable(kiln_info_tests info_test.cpp)
target_include_directories(kiln_info_tests PRIVATE ..)
target_link_libraries(kiln_info_tests PRIVATE GTest::gmock GTest::gtest_main)
target_compile_definitions(kiln_info_tests PRIVATE PROJECT_VERSION="${PROJECT_VERSION}"
    INFO_PATH="$<TARGET_FILE:kiln-info>" LIBRARY_PATH="$<TARGET_FILE:kiln>" MOCK_GPU_FOLDER="${mock_gpu}"
    LIBRARY_SONAME="$<TARGET_SONAME_FILE_NAME:kiln>")
add_dependencies(kiln_info_tests kiln-info kiln_mock_gpu)
add_test(NAME kiln-info COMMAND kiln_info_tests --gtest_brief=1)
