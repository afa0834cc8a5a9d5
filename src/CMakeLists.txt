# A missing symbol is an error when a plug-in is linked, not when a user loads it.
add_link_options(LINKER:-z,defs)

file(GLOB_RECURSE sources CONFIGURE_DEPENDS core/*.cpp ops/*.cpp api/*.cpp)
list(FILTER sources EXCLUDE REGEX "/codec/(png|jpeg)\\.cpp$")
set(exports ${CMAKE_CURRENT_SOURCE_DIR}/exports.map)
add_library(kiln SHARED ${sources})
target_include_directories(kiln PUBLIC ${PROJECT_SOURCE_DIR}/include)
target_link_libraries(kiln PRIVATE kiln_internal ${CMAKE_DL_LIBS})
target_precompile_headers(kiln PRIVATE ${common_headers})
# Never unloaded: arrays in users' statics and the backends' threads outlive any dlclose.
target_link_options(kiln PRIVATE LINKER:-z,nodelete LINKER:--version-script=${exports})
set_target_properties(kiln PROPERTIES
    VERSION ${PROJECT_VERSION}
    SOVERSION ${PROJECT_VERSION_MAJOR}
    LINK_DEPENDS ${exports})

find_package(PNG 1.6.32)
find_package(JPEG)
if(PNG_FOUND AND JPEG_FOUND)
    add_library(kiln_image_libraries INTERFACE)
    target_link_libraries(kiln_image_libraries INTERFACE PNG::PNG JPEG::JPEG)
    target_compile_definitions(kiln_image_libraries INTERFACE KILN_HAS_IMAGE_LIBRARIES)
    target_sources(kiln PRIVATE ops/image/codec/png.cpp ops/image/codec/jpeg.cpp)
    target_link_libraries(kiln PRIVATE kiln_image_libraries)
else()
    message(STATUS "Kiln: building without image files, which need libpng and libjpeg")
endif()

add_subdirectory(backend/cpu)
if(CUDAToolkit_FOUND)
    add_subdirectory(backend/cuda)
endif()

# The plug-ins that this build has. A program that runs from the build folder depends on them.
add_custom_target(kiln_plugins)
foreach(plugin kiln_cpu kiln_cuda)
    if(TARGET ${plugin})
        add_dependencies(kiln_plugins ${plugin})
        install(TARGETS ${plugin} LIBRARY DESTINATION lib)
    endif()
endforeach()

install(TARGETS kiln LIBRARY DESTINATION lib)
install(DIRECTORY ${PROJECT_SOURCE_DIR}/include/ DESTINATION include)
