# Every block of C or C++ in the manual becomes a test. Errors and failures point at the page's own lines.
include(ReadPage.cmake)

set(here ${CMAKE_CURRENT_BINARY_DIR})
# An example may name a result only to show its type.
set(lenient -Wno-unused-variable -Wno-unused-but-set-variable -Wno-unused-parameter)

# Writes a block that is a whole file, and sets `source` to its path.
function(write_source)
    math(EXPR first "${line} + 1")
    set(source ${here}/${name}.${language})
    write_if_changed(${source} "#line ${first} \"${path}\"\n${code}")
    set_source_files_properties(${source} PROPERTIES COMPILE_OPTIONS "${lenient}")
    set(source ${source} PARENT_SCOPE)
endfunction()

# Moves a fragment's #include lines from `code` to `includes`.
function(split_includes)
    string(REGEX MATCHALL "#include[^\n]*\n" includes "${code}")
    list(JOIN includes "" includes)
    string(REGEX REPLACE "#include[^\n]*" "" code "${code}")
    set(includes "${includes}" PARENT_SCOPE)
    set(code "${code}" PARENT_SCOPE)
endfunction()

# Compiled, but not run.
function(add_functions)
    if(marker AND NOT CUDAToolkit_FOUND)
        return()
    endif()
    write_source()
    add_library(manual_${name} OBJECT ${source})
    target_link_libraries(manual_${name} PRIVATE kiln)
    if(marker)
        target_link_libraries(manual_${name} PRIVATE CUDA::cudart)
    endif()
endfunction()

# Statements, which join the suite and so run on every backend.
function(add_fragment)
    split_includes()
    set(place "#line ${line} \"${path}\"\n")
    if(marker)
        string(CONCAT code "#include <arrayfire.h>\n#include <kiln/kiln.h>\n${includes}using namespace af;\n"
            "${place}void example() {\n${code}}\n")
        add_functions()
        return()
    endif()

    string(REGEX REPLACE "([^\n]+); +// => ([^\n]+)" "STATES(R\"~(\\2)~\", \\1);" code "${code}")
    if(code MATCHES "=>")
        refuse("a result must follow its expression, on one line")
    endif()
    set(needs "")
    if(code MATCHES "fft")
        string(APPEND needs "KILN_NEEDS_FFT(); ")
    endif()
    if(code MATCHES "(load|save)Image")
        string(APPEND needs "NEEDS(isImageIOAvailable()); ")
    endif()
    if(code MATCHES "CudaKernel")
        string(APPEND needs "NEEDS(onGpu()); ")
        add_kernel_source()
    endif()
    set(given "")
    if(EXISTS ${CMAKE_CURRENT_SOURCE_DIR}/given/${page}.inc)
        set(given "#include \"docs/given/${page}.inc\"  // NOLINT(readability-duplicate-include)\n")
    endif()
    set_property(DIRECTORY APPEND_STRING PROPERTY includes "${includes}")
    set_property(DIRECTORY APPEND_STRING PROPERTY fragments
        "${place}EXAMPLE(${name}) { ${needs}const InScratchDirectory scratch;\n${given}${place}{\n${code}}}\n")
endfunction()

# NVRTC sees a CudaKernel's source only where there is a GPU, but nvcc can check it anywhere.
function(add_kernel_source)
    if(CUDAToolkit_FOUND AND code MATCHES "R\"\\((.*__global__.*)\\)\"")
        write_if_changed(${here}/${name}.cu "${CMAKE_MATCH_1}\n")
        add_test(NAME manual_${name}_kernel COMMAND ${CUDAToolkit_NVCC_EXECUTABLE} -std=c++17 --ptx ${name}.cu)
    endif()
endfunction()

# It can load the plug-in of its own page. One that uses MPI runs on two ranks.
function(add_program)
    if(marker)
        add_functions()
        return()
    endif()
    set(library kiln)
    set(launcher "")
    if(code MATCHES "<kiln/mpi.h>")
        set(library kiln_mpi)
        set(launcher ${mpirun} 2)
    endif()
    if(NOT TARGET ${library})
        return()
    endif()
    write_source()
    add_executable(manual_${name} ${source})
    target_link_libraries(manual_${name} PRIVATE ${library})
    add_test(NAME manual_${name}
        COMMAND ${CMAKE_COMMAND} "-DPROGRAM=${launcher};$<TARGET_FILE:manual_${name}>" -DSOURCE=${source}
            -P ${CMAKE_CURRENT_SOURCE_DIR}/RunProgram.cmake)
    set_tests_properties(manual_${name} PROPERTIES
        ENVIRONMENT "KILN_BACKEND_PATH=${here}/${page};KILN_KERNEL_CACHE=${PROJECT_BINARY_DIR}/kernel-cache")
endfunction()

# It fills the oneAPI slot, and may call the oracle's interpreter.
function(add_plugin)
    write_source()
    add_library(manual_${name} MODULE ${source} $<FILTER:$<TARGET_OBJECTS:kiln_oracle>,INCLUDE,/interpreter\\.cpp>)
    target_include_directories(manual_${name} PRIVATE ..)
    target_link_libraries(manual_${name} PRIVATE kiln_internal)
    set_target_properties(manual_${name} PROPERTIES OUTPUT_NAME kiln_oneapi LIBRARY_OUTPUT_DIRECTORY ${here}/${page})
endfunction()

# Lines of a file that the build compiles.
function(add_quotation)
    string(REGEX REPLACE "^quotes " "${PROJECT_SOURCE_DIR}/" original "${marker}")
    write_if_changed(${here}/${name}.txt "${code}")
    add_test(NAME manual_${name}
        COMMAND ${CMAKE_COMMAND} -DQUOTATION=${here}/${name}.txt -DORIGINAL=${original}
            -P ${CMAKE_CURRENT_SOURCE_DIR}/FindQuotation.cmake)
endfunction()

file(GLOB_RECURSE pages CONFIGURE_DEPENDS ${PROJECT_SOURCE_DIR}/docs/*.md)
foreach(path IN LISTS pages ITEMS ${PROJECT_SOURCE_DIR}/README.md ${PROJECT_SOURCE_DIR}/CONTRIBUTING.md)
    read_page(${path})
endforeach()

foreach(part includes fragments)
    get_property(text DIRECTORY PROPERTY ${part})
    write_if_changed(${here}/manual_${part}.inc "${text}")
endforeach()
target_sources(kiln_tests PRIVATE guide_test.cpp)
target_include_directories(kiln_tests PRIVATE ${here})
