cmake_minimum_required(VERSION 3.22)
project(Kiln VERSION 0.1.0 LANGUAGES C CXX)

set(CMAKE_CXX_STANDARD 20)
set(CMAKE_CXX_STANDARD_REQUIRED ON)
set(CMAKE_CXX_EXTENSIONS OFF)
set(CMAKE_CXX_VISIBILITY_PRESET hidden)
set(CMAKE_VISIBILITY_INLINES_HIDDEN ON)
set(CMAKE_POSITION_INDEPENDENT_CODE ON)
set(CMAKE_EXPORT_COMPILE_COMMANDS ON)
set(CMAKE_LIBRARY_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/lib)
set(CMAKE_RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/bin)
add_compile_options($<$<COMPILE_LANGUAGE:CXX>:-Wall$<SEMICOLON>-Wextra$<SEMICOLON>-Wshadow>)

include(CTest)
find_package(Boost 1.74 REQUIRED)
find_package(Threads REQUIRED)
find_package(CUDAToolkit 12.0)

# The headers under src/, for the library, the plug-ins and the tests.
add_library(kiln_internal INTERFACE)
target_include_directories(kiln_internal INTERFACE src)
target_link_libraries(kiln_internal INTERFACE Boost::headers Threads::Threads)

add_subdirectory(src)
if(BUILD_TESTING)
    add_subdirectory(test)
endif()
