cmake_minimum_required(VERSION 3.22)
project(Kiln VERSION 0.1.0 LANGUAGES C CXX)

option(BUILD_TESTING "Build the tests" ON)
option(KILN_BENCHMARKS "Build kiln_bench, which needs Google Benchmark" OFF)
option(KILN_CUDA "Build the CUDA plug-in when a toolkit of 12.0 or later is found" ON)
option(KILN_WERROR "Treat compiler warnings as errors" OFF)

if(NOT CMAKE_BUILD_TYPE AND NOT CMAKE_CONFIGURATION_TYPES)
    set(CMAKE_BUILD_TYPE Release CACHE STRING "Debug, Release, RelWithDebInfo or MinSizeRel" FORCE)
endif()

set(CMAKE_CXX_STANDARD 20)
set(CMAKE_CXX_STANDARD_REQUIRED ON)
set(CMAKE_CXX_EXTENSIONS OFF)
set(CMAKE_CXX_VISIBILITY_PRESET hidden)
set(CMAKE_VISIBILITY_INLINES_HIDDEN ON)
set(CMAKE_POSITION_INDEPENDENT_CODE ON)
set(CMAKE_EXPORT_COMPILE_COMMANDS ON)
add_compile_options("$<$<COMPILE_LANGUAGE:C,CXX>:-Wall;-Wextra;-Wshadow>")
if(KILN_WERROR)
    add_compile_options($<$<COMPILE_LANGUAGE:C,CXX>:-Werror> $<$<COMPILE_LANGUAGE:CUDA>:--Werror=all-warnings>)
endif()

# libkiln looks for its plug-ins beside itself, so they share a folder here and once installed.
set(CMAKE_LIBRARY_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/lib)
set(CMAKE_RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/bin)
# An installed plug-in must still find libraries that are off the loader's path, as CUDA's usually are.
set(CMAKE_INSTALL_RPATH_USE_LINK_PATH ON)

find_package(Boost 1.74 REQUIRED CONFIG)
find_package(Threads REQUIRED)
include(cmake/Highway.cmake)
if(KILN_CUDA)
    find_package(CUDAToolkit 12.0)
endif()
if(NOT CUDAToolkit_FOUND)
    message(STATUS "Kiln: building without the CUDA plug-in")
endif()

# The headers under src/, for the library, the plug-ins and the tests.
add_library(kiln_internal INTERFACE)
target_include_directories(kiln_internal INTERFACE src)
target_link_libraries(kiln_internal INTERFACE Boost::headers Threads::Threads)

# Parsing these takes longer than compiling most files does, so the large targets precompile them.
set(common_headers
    <algorithm> <complex> <functional> <map> <memory> <mutex> <optional> <span> <sstream> <unordered_map>
    <variant> <vector> <boost/container/small_vector.hpp> <boost/container/static_vector.hpp>)

add_subdirectory(src)
add_subdirectory(examples)
if(KILN_BENCHMARKS)
    add_subdirectory(bench)
endif()
if(BUILD_TESTING)
    enable_testing()
    add_subdirectory(test)
endif()
