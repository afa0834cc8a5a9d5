# A missing symbol is an error when a plug-in is linked, not when a user loads it. Not with Clang, whose
# sanitizers leave their own symbols for the program to supply.
if(CMAKE_CXX_COMPILER_ID STREQUAL "GNU")
    add_link_options(LINKER:-z,defs)
endif()

# The libraries find each other wherever they are moved. A plug-in must also find libraries that are off the
# loader's path, as CUDA's usually are.
set(CMAKE_INSTALL_RPATH $ORIGIN)
set(CMAKE_INSTALL_RPATH_USE_LINK_PATH ON)
# Or CMake would keep room for it with empty entries, which stand for the current directory.
set(CMAKE_BUILD_WITH_INSTALL_RPATH ${PROJECT_IS_TOP_LEVEL})

file(GLOB_RECURSE sources CONFIGURE_DEPENDS core/*.cpp ops/*.cpp api/*.cpp)
list(FILTER sources EXCLUDE REGEX "/codec/(png|jpeg)\\.cpp$")
set(exports ${CMAKE_CURRENT_SOURCE_DIR}/exports.map)
add_library(kiln SHARED ${sources})
add_library(Kiln::kiln ALIAS kiln)
target_include_directories(kiln PUBLIC $<BUILD_INTERFACE:${PROJECT_SOURCE_DIR}/include> $<INSTALL_INTERFACE:include>)
target_link_libraries(kiln PRIVATE kiln_internal ${CMAKE_DL_LIBS})
target_precompile_headers(kiln PRIVATE ${common_headers} core/graph.hpp core/library.hpp)
# Never unloaded: arrays in users' statics and the backends' threads outlive any dlclose.
target_link_options(kiln PRIVATE LINKER:-z,nodelete LINKER:--version-script=${exports})
# Its own calls must not go back through libafcpu and the like, which define the same functions.
target_link_options(kiln PRIVATE LINKER:-Bsymbolic-functions)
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

# Whatever links libkiln needs the plug-in when it runs.
function(provide_plugin plugin component)
    set(exports ${CMAKE_CURRENT_SOURCE_DIR}/backend/exports.map)
    target_link_options(${plugin} PRIVATE LINKER:--version-script=${exports})
    set_target_properties(${plugin} PROPERTIES LINK_DEPENDS ${exports})
    add_dependencies(kiln ${plugin})
    install(TARGETS ${plugin} LIBRARY DESTINATION lib COMPONENT ${component})
endfunction()

# Each of the three components is a package.
set(CMAKE_INSTALL_DEFAULT_COMPONENT_NAME kiln)
add_subdirectory(backend/cpu)
provide_plugin(kiln_cpu kiln)
install(FILES ${PROJECT_SOURCE_DIR}/LICENSE DESTINATION share/doc/kiln RENAME copyright)
if(KILN_CUDA AND CUDAToolkit_FOUND)
    add_subdirectory(backend/cuda)
    provide_plugin(kiln_cuda kiln_cuda)
    install(FILES ${PROJECT_SOURCE_DIR}/LICENSE DESTINATION share/doc/kiln-cuda RENAME copyright COMPONENT kiln_cuda)
endif()

add_executable(kiln-info info/main.cpp)
target_link_libraries(kiln-info PRIVATE kiln)
set_target_properties(kiln-info PROPERTIES INSTALL_RPATH $ORIGIN/../lib)
install(TARGETS kiln-info RUNTIME DESTINATION bin)

install(TARGETS kiln EXPORT KilnTargets LIBRARY DESTINATION lib)
install(DIRECTORY ${PROJECT_SOURCE_DIR}/include/ DESTINATION include)
install(EXPORT KilnTargets NAMESPACE Kiln:: DESTINATION lib/cmake/Kiln)
write_basic_package_version_file(KilnConfigVersion.cmake COMPATIBILITY SameMajorVersion)
install(FILES ${PROJECT_SOURCE_DIR}/cmake/KilnConfig.cmake ${CMAKE_CURRENT_BINARY_DIR}/KilnConfigVersion.cmake
    DESTINATION lib/cmake/Kiln)
configure_file(${PROJECT_SOURCE_DIR}/cmake/kiln.pc.in kiln.pc @ONLY)
install(FILES ${CMAKE_CURRENT_BINARY_DIR}/kiln.pc DESTINATION lib/pkgconfig)

if(KILN_MPI AND MPI_CXX_FOUND)
    add_subdirectory(mpi)
else()
    message(STATUS "Kiln: building without libkiln_mpi")
endif()
if(KILN_ARRAYFIRE_NAMES)
    add_subdirectory(compat)
endif()
