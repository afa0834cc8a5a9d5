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
set_source_files_properties(plugin_test.cpp TARGET_DIRECTORY kiln_cuda_tests
    PROPERTIES COMPILE_DEFINITIONS KILN_CUDA_STUB="${KILN_CUDA_STUB}")

add_large_test(gpu ${PROJECT_SOURCE_DIR}/scripts/check-gpu.sh ${PROJECT_BINARY_DIR})
add_test(NAME source_rules
    COMMAND ${CMAKE_COMMAND} -DROOT=${PROJECT_SOURCE_DIR}/src -P ${CMAKE_CURRENT_SOURCE_DIR}/SourceRules.cmake)

set(KILN_OTHER_NVRTC "" CACHE STRING "Paths of other releases of libnvrtc.so, with which to compile the kernels too")
foreach(library IN LISTS KILN_OTHER_NVRTC)
    cmake_path(GET library FILENAME name)
    string(MAKE_C_IDENTIFIER ${name} name)
    add_executable(kiln_${name}_tests other_nvrtc/loaded_test.cpp)
    target_compile_definitions(kiln_${name}_tests PRIVATE KILN_NVRTC="${library}")
    target_link_libraries(kiln_${name}_tests PRIVATE kiln_cuda_tests)
    # As an option it comes before the toolkit's, and so provides every symbol.
    cmake_path(GET library PARENT_PATH directory)
    target_link_options(kiln_${name}_tests PRIVATE LINKER:--no-as-needed ${library} LINKER:-rpath,${directory})
    add_test(NAME ${name} COMMAND kiln_${name}_tests --gtest_brief=1
        --gtest_filter=OtherNvrtc.*:KernelTemplates.Compile*:NamedKernels.*:UserSource.Errors*:CudaCompiler.*)
endforeach()
