# The examples use the public interface alone, as a user's program does.
set(CMAKE_RUNTIME_OUTPUT_DIRECTORY ${CMAKE_CURRENT_BINARY_DIR})

add_library(regress_csv OBJECT regress/csv.cpp regress/scanner.cpp regress/text.cpp)
target_include_directories(regress_csv INTERFACE regress)

add_executable(regress regress/main.cpp regress/fit.cpp regress/groups.cpp regress/options.cpp regress/progress.cpp
    regress/share.cpp regress/spool.cpp regress/team.cpp)
target_link_libraries(regress PRIVATE regress_csv kiln)
if(TARGET kiln_mpi)
    target_link_libraries(regress PRIVATE kiln_mpi)
    target_compile_definitions(regress PRIVATE REGRESS_HAS_MPI ${without_mpi_classes})
endif()

foreach(example conjugate_gradient count_objects pca spectral_pde)
    add_executable(${example} ${example}.cpp)
    target_link_libraries(${example} PRIVATE kiln)
endforeach()

if(NOT TARGET kiln_image_libraries)
    message(STATUS "examples/fit_image is left out: it needs image files")
    return()
endif()
add_library(fit_image_parts STATIC fit_image/adam.cpp fit_image/network.cpp fit_image/picture.cpp)
target_include_directories(fit_image_parts INTERFACE fit_image)
target_link_libraries(fit_image_parts PUBLIC kiln)

add_executable(fit_image fit_image/main.cpp)
target_link_libraries(fit_image PRIVATE fit_image_parts)
