cmake_minimum_required(VERSION 3.22)
project(Kiln VERSION 0.1.0 DESCRIPTION "Array library for NVIDIA GPUs and CPUs" LANGUAGES C CXX)

option(KILN_ARRAYFIRE_NAMES "Provide libaf, libafcpu, libafcuda and the CMake package ArrayFire" ON)
option(KILN_BENCHMARKS "Build kiln_bench, which needs Google Benchmark" OFF)
option(KILN_CUDA "Build the CUDA plug-in when a toolkit of 12.0 or later is found" ON)
option(KILN_MPI "Build libkiln_mpi when MPI is found" ON)
option(KILN_WERROR "Treat compiler warnings as errors" OFF)

if(PROJECT_IS_TOP_LEVEL)
    option(BUILD_TESTING "Build the tests" ON)
    if(NOT CMAKE_BUILD_TYPE AND NOT CMAKE_CONFIGURATION_TYPES)
        set(CMAKE_BUILD_TYPE Release CACHE STRING "Debug, Release, RelWithDebInfo or MinSizeRel" FORCE)
    endif()
    set(CMAKE_EXPORT_COMPILE_COMMANDS ON)
else()
    # The cache is the parent's, so these hold in Kiln's folders alone.
    set(BUILD_TESTING OFF)
    add_compile_options("$<$<CONFIG:>:-O3;-DNDEBUG>")
endif()
if(NOT DEFINED BLA_VENDOR)
    set(BLA_VENDOR OpenBLAS)
endif()

set(CMAKE_CXX_STANDARD 20)
set(CMAKE_CXX_STANDARD_REQUIRED ON)
set(CMAKE_CXX_EXTENSIONS OFF)
set(CMAKE_CXX_VISIBILITY_PRESET hidden)
set(CMAKE_VISIBILITY_INLINES_HIDDEN ON)
set(CMAKE_POSITION_INDEPENDENT_CODE ON)
add_compile_options("$<$<COMPILE_LANGUAGE:C,CXX>:-Wall;-Wextra;-Wshadow>")
if(KILN_WERROR)
    add_compile_options($<$<COMPILE_LANGUAGE:C,CXX>:-Werror> $<$<COMPILE_LANGUAGE:CUDA>:--Werror=all-warnings>)
endif()

# libkiln looks for its plug-ins beside itself, so they share a folder here and once installed.
set(CMAKE_LIBRARY_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/lib)
set(CMAKE_RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/bin)

find_package(Boost 1.74 REQUIRED CONFIG)
find_package(Threads REQUIRED)
include(cmake/Highway.cmake)
if(KILN_CUDA)
    find_package(CUDAToolkit 12.0)
endif()
if(NOT (KILN_CUDA AND CUDAToolkit_FOUND))
    message(STATUS "Kiln: building without the CUDA plug-in")
endif()
if(KILN_MPI)
    find_package(MPI 3.0 COMPONENTS CXX)
endif()
# Kiln's own programs have no use for the C++ classes that MPI once had, and compile sooner without them.
set(without_mpi_classes OMPI_SKIP_MPICXX MPICH_SKIP_MPICXX)

# The headers under src/, for the library, the plug-ins and the tests.
add_library(kiln_internal INTERFACE)
target_include_directories(kiln_internal INTERFACE src)
target_link_libraries(kiln_internal INTERFACE Boost::headers Threads::Threads)

# Parsing these takes longer than compiling most files does, so the large targets precompile them.
set(common_headers
    <algorithm> <complex> <filesystem> <functional> <list> <map> <memory> <memory_resource> <mutex> <optional>
    <shared_mutex> <span> <sstream> <thread> <unordered_map> <variant> <vector>
    <boost/container/small_vector.hpp> <boost/container/static_vector.hpp>)

include(CMakePackageConfigHelpers)
include(cmake/Forwarders.cmake)
add_subdirectory(src)
if(PROJECT_IS_TOP_LEVEL)
    add_subdirectory(examples)
    include(cmake/Packages.cmake)
endif()
if(KILN_BENCHMARKS)
    add_subdirectory(bench)
endif()
if(BUILD_TESTING)
    enable_testing()
    add_subdirectory(test)
endif()
