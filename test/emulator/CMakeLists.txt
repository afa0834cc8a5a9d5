# See emulator.hpp. The flags that kernels are compiled with, and the sanitizers' libraries, are GCC's.
if(NOT TARGET kiln_cuda OR NOT CMAKE_CXX_COMPILER_ID STREQUAL GNU)
    return()
endif()
find_package(Boost REQUIRED CONFIG COMPONENTS context)

set(work ${CMAKE_CURRENT_BINARY_DIR}/work)
file(GLOB_RECURSE device_headers CONFIGURE_DEPENDS device/*)
add_library(kiln_emulator SHARED driver.cpp launch.cpp module.cpp nvrtc.cpp runtime.cpp solver.cpp)
target_include_directories(kiln_emulator PRIVATE ..)
target_include_directories(kiln_emulator SYSTEM PUBLIC ${CUDAToolkit_INCLUDE_DIRS})
target_link_libraries(kiln_emulator PRIVATE kiln_internal Boost::context ${CMAKE_DL_LIBS})
target_compile_options(kiln_emulator PRIVATE -O1 -fno-omit-frame-pointer -Werror=missing-declarations)
target_compile_definitions(kiln_emulator PRIVATE
    KILN_HOST_COMPILER="${CMAKE_CXX_COMPILER}" KILN_DEVICE_HEADERS="${CMAKE_CURRENT_SOURCE_DIR}/device")
# The plug-in finds it under the driver's name.
target_link_options(kiln_emulator PRIVATE LINKER:-soname,libcuda.so.1)
set_target_properties(kiln_emulator PROPERTIES
    NO_SONAME ON
    CXX_VISIBILITY_PRESET default
    LIBRARY_OUTPUT_DIRECTORY ${CMAKE_CURRENT_BINARY_DIR}
    LINK_DEPENDS "${device_headers}")
# Cached kernels hold the emulator's headers too.
add_custom_command(TARGET kiln_emulator POST_BUILD
    COMMAND ${CMAKE_COMMAND} -E rm -rf ${work}
    COMMAND ${CMAKE_COMMAND} -E make_directory ${work})

foreach(sanitizer asan ubsan)
    execute_process(COMMAND ${CMAKE_CXX_COMPILER} -print-file-name=lib${sanitizer}.so
        OUTPUT_VARIABLE ${sanitizer} OUTPUT_STRIP_TRAILING_WHITESPACE COMMAND_ERROR_IS_FATAL ANY)
endforeach()
set(emulate ${PROJECT_BINARY_DIR}/bin/emulate)
configure_file(emulate.in ${emulate} @ONLY FILE_PERMISSIONS OWNER_READ OWNER_WRITE OWNER_EXECUTE)

add_executable(kiln_emulator_tests guards_test.cpp plugin_test.cpp)
use_test_support(kiln_emulator_tests)
target_link_libraries(kiln_emulator_tests PRIVATE kiln_emulator kiln_cuda_jit)
target_link_options(kiln_emulator_tests PRIVATE LINKER:--allow-shlib-undefined)
add_test(NAME emulator COMMAND ${emulate} $<TARGET_FILE:kiln_emulator_tests> --gtest_brief=1)

add_shards(emulated 2 ${emulate} $<TARGET_FILE:kiln_tests>
    --gtest_filter=Cuda/Templates.*:CudaNamedTemplates.*:CudaOperatorProbe.*Edges:CudaCache.*)
