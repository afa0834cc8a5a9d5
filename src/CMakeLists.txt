# A missing symbol is an error when a plug-in is linked, not when a user loads it.
add_link_options(LINKER:-z,defs)

file(GLOB_RECURSE sources CONFIGURE_DEPENDS core/*.cpp ops/*.cpp api/*.cpp)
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
