# The test files of this folder are part of kiln_tests; these are what they need beside it.
if(NOT TARGET kiln_cuda)
    return()
endif()

add_executable(kiln_cuda_child child/main.cpp)
target_link_libraries(kiln_cuda_child PRIVATE kiln)
set_target_properties(kiln_cuda_child PROPERTIES BUILD_RPATH_USE_ORIGIN ON)
add_dependencies(kiln_tests kiln_cuda_child)

find_file(KILN_CUDA_STUB libcuda.so PATHS ${CUDAToolkit_LIBRARY_DIR}/stubs NO_DEFAULT_PATH)
mark_as_advanced(KILN_CUDA_STUB)
set_source_files_properties(plugin_test.cpp TARGET_DIRECTORY kiln_tests
    PROPERTIES COMPILE_DEFINITIONS KILN_CUDA_STUB="${KILN_CUDA_STUB}")
