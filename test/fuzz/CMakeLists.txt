set(source ${PROJECT_SOURCE_DIR})
set(checks array_file.cpp csv.cpp kernel_cache.cpp npy_file.cpp ${source}/src/backend/cuda/disk_cache.cpp)

add_executable(kiln_mutation_tests mutation_test.cpp ${checks})
target_include_directories(kiln_mutation_tests PRIVATE ..)
target_link_libraries(kiln_mutation_tests PRIVATE kiln kiln_internal regress_csv GTest::gtest_main)
add_test(NAME mutated_files COMMAND kiln_mutation_tests --gtest_brief=1)
# Rewriting a file thousands of times waits for the disk, unless it is in memory.
if(EXISTS /dev/shm)
    set_tests_properties(mutated_files PROPERTIES ENVIRONMENT TMPDIR=/dev/shm)
endif()
if(NOT TARGET kiln_image_libraries)
    return()
endif()
target_sources(kiln_mutation_tests PRIVATE image_file.cpp)
target_link_libraries(kiln_mutation_tests PRIVATE kiln_image_libraries)

add_large_test(fuzz ${CMAKE_COMMAND} -E env KILN_BUILD=${PROJECT_BINARY_DIR} ${source}/scripts/fuzz.sh)

# libFuzzer needs Clang, whichever compiler builds the rest. So Clang compiles just the readers and their
# checks, and they are linked with the rest of libkiln's objects.
find_program(KILN_CLANG clang++)
if(NOT KILN_CLANG)
    return()
endif()
find_package(PNG REQUIRED)
find_package(JPEG REQUIRED)
set(clang ${KILN_CLANG} -std=c++20 -O1 -gline-tables-only
    -fsanitize=fuzzer,address,undefined -fno-sanitize-recover=all)
set(includes $<TARGET_PROPERTY:kiln_mutation_tests,INCLUDE_DIRECTORIES>)
file(GLOB codecs CONFIGURE_DEPENDS ${source}/src/ops/image/codec/*.cpp)
set(readers array_file file file_elements npy npy_header)
list(JOIN readers | any_reader)
list(TRANSFORM readers REPLACE .+ ${source}/src/ops/\\0.cpp)
get_target_property(csv_reader regress_csv SOURCES)
list(TRANSFORM csv_reader PREPEND ${source}/examples/)
foreach(file libfuzzer.cpp ${checks} image_file.cpp ${codecs} ${readers} ${csv_reader})
    cmake_path(ABSOLUTE_PATH file)
    cmake_path(RELATIVE_PATH file BASE_DIRECTORY ${source} OUTPUT_VARIABLE name)
    string(MAKE_C_IDENTIFIER ${name} name)
    set(object ${CMAKE_CURRENT_BINARY_DIR}/${name}.o)
    add_custom_command(OUTPUT ${object}
        COMMAND ${clang} -D_GLIBCXX_ASSERTIONS -DKILN_HAS_IMAGE_LIBRARIES "-I$<JOIN:${includes},;-I>"
            -MD -MF ${object}.d -c ${file} -o ${object}
        DEPENDS ${file}
        DEPFILE ${object}.d
        COMMAND_EXPAND_LISTS VERBATIM)
    list(APPEND objects ${object})
endforeach()

# It holds libkiln's loader, which looks for the plug-ins beside itself.
set(fuzzer ${CMAKE_LIBRARY_OUTPUT_DIRECTORY}/kiln_fuzzer)
add_custom_command(OUTPUT ${fuzzer}
    COMMAND ${clang} ${objects}
        "$<FILTER:$<TARGET_OBJECTS:kiln>,EXCLUDE,/ops/((${any_reader})\\.cpp|image/codec/)>"
        ${PNG_LIBRARIES} ${JPEG_LIBRARIES} -o ${fuzzer}
    DEPENDS ${objects} kiln
    COMMAND_EXPAND_LISTS VERBATIM)
add_custom_target(kiln_fuzz DEPENDS ${fuzzer})
add_dependencies(kiln_fuzz kiln_cpu)
