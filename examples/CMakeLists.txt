# The examples use the public interface alone, as a user's program does.
set(CMAKE_RUNTIME_OUTPUT_DIRECTORY ${CMAKE_CURRENT_BINARY_DIR})

add_library(regress_csv OBJECT regress/csv.cpp)
target_include_directories(regress_csv INTERFACE regress)

add_executable(regress regress/main.cpp regress/fit.cpp regress/groups.cpp)
target_link_libraries(regress PRIVATE regress_csv kiln)
add_dependencies(regress kiln_plugins)

foreach(example conjugate_gradient pca spectral_pde)
    add_executable(${example} ${example}.cpp)
    target_link_libraries(${example} PRIVATE kiln)
    add_dependencies(${example} kiln_plugins)
endforeach()

find_path(STB_INCLUDE_DIR stb_image.h PATH_SUFFIXES stb)
find_library(EXIF_LIBRARY exif)
if(NOT STB_INCLUDE_DIR OR NOT EXIF_LIBRARY)
    message(STATUS "examples/fit_image is left out: it needs stb and libexif")
    return()
endif()
# stb has only headers, and wants one source file to hold their code. Its other readers take files that
# are cut short, and misread some that are whole.
file(CONFIGURE OUTPUT stb.cpp CONTENT [[
#define STBI_ONLY_JPEG
#define STBI_ONLY_PNG
#define STB_IMAGE_IMPLEMENTATION
#define STB_IMAGE_WRITE_IMPLEMENTATION
#include <stb_image.h>
#include <stb_image_write.h>
]])
set_source_files_properties(${CMAKE_CURRENT_BINARY_DIR}/stb.cpp PROPERTIES COMPILE_OPTIONS "-w;-O1")
add_library(fit_image_parts STATIC
    fit_image/adam.cpp fit_image/network.cpp fit_image/picture.cpp ${CMAKE_CURRENT_BINARY_DIR}/stb.cpp)
target_include_directories(fit_image_parts INTERFACE fit_image)
target_include_directories(fit_image_parts SYSTEM PUBLIC ${STB_INCLUDE_DIR})
target_link_libraries(fit_image_parts PUBLIC kiln PRIVATE ${EXIF_LIBRARY})

add_executable(fit_image fit_image/main.cpp)
target_link_libraries(fit_image PRIVATE fit_image_parts)
add_dependencies(fit_image kiln_plugins)
