find_package(GTest REQUIRED)

# The scalar interpreter that the tuned backends are compared with. It fills the OpenCL slot, from a folder
# that only the suite searches.
file(GLOB oracle_sources CONFIGURE_DEPENDS oracle/*.cpp)
add_library(kiln_oracle MODULE ${oracle_sources})
target_link_libraries(kiln_oracle PRIVATE kiln_internal)
target_compile_options(kiln_oracle PRIVATE -O2 -ffp-contract=off)
set_target_properties(kiln_oracle PROPERTIES
    OUTPUT_NAME kiln_opencl
    LIBRARY_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/lib/oracle)

# The same under the CUDA plug-in's name, which stands for a machine with GPUs.
set(mock_gpu ${PROJECT_BINARY_DIR}/lib/mock_gpu)
add_custom_command(OUTPUT ${mock_gpu}/libkiln_cuda.so
    COMMAND ${CMAKE_COMMAND} -E copy $<TARGET_FILE:kiln_oracle> ${mock_gpu}/libkiln_cuda.so
    DEPENDS kiln_oracle
    VERBATIM)
add_custom_target(kiln_mock_gpu DEPENDS ${mock_gpu}/libkiln_cuda.so)

# For the loader to refuse.
add_library(kiln_other_version MODULE core/other_version/plugin.cpp)
target_link_libraries(kiln_other_version PRIVATE kiln_internal)
set_target_properties(kiln_other_version PROPERTIES
    OUTPUT_NAME kiln_oneapi
    LIBRARY_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/lib/other_version)

# Test bodies take longer to optimise than to run; the models on the host are the reverse.
add_compile_options($<$<COMPILE_LANGUAGE:CXX>:-O0>)
set_source_files_properties(support/host.cpp support/compare.cpp support/model.cpp library/matrices.cpp library/ratios.cpp
    PROPERTIES COMPILE_OPTIONS -O1 SKIP_PRECOMPILE_HEADERS ON)
set(CMAKE_BUILD_RPATH_USE_ORIGIN ON)

# With `main`.
file(GLOB support_sources CONFIGURE_DEPENDS support/*.cpp)
list(FILTER support_sources EXCLUDE REGEX "_test\\.cpp$")
add_library(kiln_test_support STATIC ${support_sources})
target_include_directories(kiln_test_support PUBLIC .)
target_link_libraries(kiln_test_support PUBLIC kiln kiln_internal GTest::gmock GTest::gtest hwy::hwy)
add_dependencies(kiln_test_support kiln_oracle)
target_precompile_headers(kiln_test_support PRIVATE ${common_headers} <gmock/gmock.h> support/support.hpp)
# A precompiled header serves only code of its own kind, and a library's would differ from a program's.
set_target_properties(kiln_test_support PROPERTIES POSITION_INDEPENDENT_CODE OFF)

function(use_test_support target)
    target_link_libraries(${target} PUBLIC kiln_test_support)
    target_precompile_headers(${target} REUSE_FROM kiln_test_support)
    set_target_properties(${target} PROPERTIES POSITION_INDEPENDENT_CODE OFF)
endfunction()

# Highway has to compile for newer processors than the one that builds.
if(CMAKE_SYSTEM_PROCESSOR MATCHES "^(x86_64|AMD64)$")
    file(CONFIGURE OUTPUT highway_check.cpp CONTENT "#include <hwy/targets.h>\n")
    add_library(kiln_highway_check OBJECT ${CMAKE_CURRENT_BINARY_DIR}/highway_check.cpp)
    target_link_libraries(kiln_highway_check PRIVATE hwy::hwy)
    target_compile_options(kiln_highway_check PRIVATE -march=sapphirerapids -maes)
endif()

# Too large for CI. Plain `ctest` leaves it out, and `ctest -C large -L large` runs all such tests.
function(add_large_test name)
    add_test(NAME ${name} CONFIGURATIONS large COMMAND ${ARGN})
    set_tests_properties(${name} PROPERTIES LABELS large RUN_SERIAL ON TIMEOUT 7200)
endfunction()

file(GLOB test_sources CONFIGURE_DEPENDS support/*_test.cpp ops/*.cpp core/*.cpp api/*.cpp library/*.cpp image/*.cpp
    stress/*.cpp)
add_executable(kiln_tests ${test_sources})
use_test_support(kiln_tests)
add_dependencies(kiln_tests kiln_other_version)

if(TARGET kiln_cuda)
    file(GLOB cuda_sources CONFIGURE_DEPENDS cuda/*.cpp)
    add_library(kiln_cuda_tests OBJECT ${cuda_sources})
    use_test_support(kiln_cuda_tests)
    target_link_libraries(kiln_cuda_tests PUBLIC kiln_cuda_jit CUDA::cudart)
    target_link_libraries(kiln_tests PRIVATE kiln_cuda_tests)
endif()

# A process for each case would load the plug-ins, and start the GPU, thousands of times.
function(add_shards name count)
    foreach(number RANGE 1 ${count})
        math(EXPR index "${number} - 1")
        add_test(NAME ${name}_${number}_of_${count} COMMAND ${ARGN} --gtest_brief=1)
        set_tests_properties(${name}_${number}_of_${count} PROPERTIES
            ENVIRONMENT "GTEST_TOTAL_SHARDS=${count};GTEST_SHARD_INDEX=${index}")
    endforeach()
endfunction()
add_shards(suite 4 kiln_tests)

if(TARGET kiln_mpi)
    # The number of ranks and the program follow.
    set(mpirun ${CMAKE_COMMAND} -E env MPIRUN=${MPIEXEC_EXECUTABLE} ${PROJECT_SOURCE_DIR}/scripts/mpirun.sh)
    add_subdirectory(mpi)
endif()
add_subdirectory(accuracy)
add_subdirectory(api)
add_subdirectory(compat)
add_subdirectory(cuda)
add_subdirectory(docs)
add_subdirectory(emulator)
add_subdirectory(examples)
add_subdirectory(fuzz)
add_subdirectory(info)
add_subdirectory(large)
add_subdirectory(threads)
