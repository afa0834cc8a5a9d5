# Libraries that define all the functions of another, as stubs that prefer a backend and pass the call on.
enable_language(ASM)

# Makes the object library LIBRARY_stubs.
function(add_stubs library)
    set(script ${PROJECT_SOURCE_DIR}/cmake/ListFunctions.cmake)
    set(functions ${CMAKE_CURRENT_BINARY_DIR}/functions.inc)
    set(source ${PROJECT_SOURCE_DIR}/src/compat/stubs.S)
    add_custom_command(OUTPUT ${functions}
        COMMAND ${CMAKE_COMMAND} -DNM=${CMAKE_NM} -DLIBRARY=$<TARGET_FILE:${library}> -DOUTPUT=${functions} -P ${script}
        DEPENDS ${library} ${script}
        COMMENT "Listing the functions of ${library}"
        VERBATIM)
    set_source_files_properties(${source} PROPERTIES OBJECT_DEPENDS ${functions})
    add_library(${library}_stubs OBJECT ${source})
    target_include_directories(${library}_stubs PRIVATE ${CMAKE_CURRENT_BINARY_DIR})
endfunction()

function(add_forwarder name kind library backend)
    add_library(${name} ${kind} ${PROJECT_SOURCE_DIR}/src/compat/forward.cpp)
    # Not the library's own property: an imported target is unknown outside the folder that found it.
    target_include_directories(${name} PUBLIC $<BUILD_INTERFACE:${PROJECT_SOURCE_DIR}/include> $<INSTALL_INTERFACE:include>)
    target_compile_definitions(${name} PRIVATE
        KILN_BACKEND=${backend} KILN_SONAME="$<TARGET_SONAME_FILE_NAME:${library}>")
    # It takes no symbol from the library when it is linked, yet has to load it.
    target_link_options(${name} PRIVATE LINKER:--no-as-needed)
    target_link_libraries(${name} PRIVATE ${library}_stubs ${library} ${CMAKE_DL_LIBS})
endfunction()
