# CPack reads this for each format. The tarballs unpack into one folder, which a .deb must not have.
if(NOT CPACK_GENERATOR STREQUAL DEB)
    set(CPACK_COMPONENT_INCLUDE_TOPLEVEL_DIRECTORY ON)
endif()
