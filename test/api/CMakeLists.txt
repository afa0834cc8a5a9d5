set(strict -Wall -Wextra -Wshadow -pedantic -Werror)

add_executable(kiln_c99_test c99_test.c)
target_link_libraries(kiln_c99_test PRIVATE kiln)
target_compile_options(kiln_c99_test PRIVATE ${strict})
target_compile_definitions(kiln_c99_test PRIVATE PROJECT_VERSION="${PROJECT_VERSION}")
set_target_properties(kiln_c99_test PROPERTIES C_STANDARD 99 C_EXTENSIONS OFF BUILD_RPATH_USE_ORIGIN ON)
add_test(NAME c99_program COMMAND kiln_c99_test)

# Each public header alone, in the oldest languages that they promise.
set(include ${PROJECT_SOURCE_DIR}/include)
file(GLOB_RECURSE headers CONFIGURE_DEPENDS RELATIVE ${include} ${include}/*)
if(TARGET kiln_mpi)
    list(TRANSFORM MPI_CXX_INCLUDE_DIRS PREPEND -isystem OUTPUT_VARIABLE with_mpi)
else()
    list(REMOVE_ITEM headers kiln/mpi.h)
endif()
foreach(header IN LISTS headers)
    string(MAKE_C_IDENTIFIER ${header} name)
    set(unit ${CMAKE_CURRENT_BINARY_DIR}/${name}.txt)
    file(CONFIGURE OUTPUT ${unit} CONTENT "#include <${header}>\nextern int notEmpty;\n")
    list(APPEND units ${unit})
endforeach()
add_test(NAME headers_are_c99
    COMMAND ${CMAKE_C_COMPILER} -std=c99 ${strict} -Wstrict-prototypes -I${include} -fsyntax-only -x c ${units})
add_test(NAME headers_are_cxx11
    COMMAND ${CMAKE_CXX_COMPILER} -std=c++11 ${strict} -I${include} ${with_mpi} -fsyntax-only
        -x c++ ${units} ${CMAKE_CURRENT_SOURCE_DIR}/cxx11/usage.cpp ${CMAKE_CURRENT_SOURCE_DIR}/cxx11/both_namespaces.cpp)
