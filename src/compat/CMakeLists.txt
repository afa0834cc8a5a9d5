# ArrayFire's libraries and CMake package.

file(STRINGS ${PROJECT_SOURCE_DIR}/include/af/version.h definition REGEX "AF_VERSION ")
string(REGEX MATCH "([0-9]+)\\.([0-9]+)\\.[0-9]+" version "${definition}")
set(major ${CMAKE_MATCH_1})
set(minor ${CMAKE_MATCH_2})

add_stubs(kiln)
target_sources(kiln_stubs PRIVATE ../api/cpp/variables.cpp)
target_include_directories(kiln_stubs PRIVATE ${PROJECT_SOURCE_DIR}/include)
# AddressSanitizer would take the second copy of the variables for a mistake.
target_compile_options(kiln_stubs PRIVATE $<$<COMPILE_LANGUAGE:CXX>:-fno-sanitize=address>)
# libkiln stays loaded, and may be using that copy.
add_link_options(LINKER:-z,nodelete LINKER:--version-script=${exports})

set(package share/ArrayFire/cmake)
write_basic_package_version_file(ArrayFireConfigVersion.cmake VERSION ${version} COMPATIBILITY SameMajorVersion)
install(FILES ${PROJECT_SOURCE_DIR}/cmake/ArrayFireConfig.cmake ${CMAKE_CURRENT_BINARY_DIR}/ArrayFireConfigVersion.cmake
    DESTINATION ${package})

add_forwarder(af SHARED kiln AF_BACKEND_DEFAULT)
add_forwarder(afcpu SHARED kiln AF_BACKEND_CPU)
add_library(ArrayFire::af ALIAS af)
add_library(ArrayFire::afcpu ALIAS afcpu)
set_target_properties(af afcpu PROPERTIES VERSION ${version} SOVERSION ${major})
install(TARGETS af afcpu EXPORT ArrayFireTargets LIBRARY DESTINATION lib)
install(EXPORT ArrayFireTargets NAMESPACE ArrayFire:: DESTINATION ${package})

if(NOT TARGET kiln_cuda)
    return()
endif()

# The one that programs link, and that starts without a driver.
add_forwarder(afcuda SHARED kiln AF_BACKEND_CUDA)
add_library(ArrayFire::afcuda ALIAS afcuda)
set_target_properties(afcuda PROPERTIES SOVERSION ${major}.${minor})

# The one that bindings open. They take a library that loads for a backend that works, so it needs the driver.
# Named as an option, the toolkit's stub of the driver stays out of the RPATH.
add_forwarder(kiln_afcuda_with_driver MODULE kiln AF_BACKEND_CUDA)
set_target_properties(kiln_afcuda_with_driver PROPERTIES OUTPUT_NAME afcuda SUFFIX .so.${major})
target_link_options(kiln_afcuda_with_driver PRIVATE
    LINKER:-soname,libafcuda.so.${major} $<TARGET_FILE:CUDA::cuda_driver>)

set(CMAKE_INSTALL_DEFAULT_COMPONENT_NAME kiln_cuda)
install(TARGETS afcuda EXPORT ArrayFireCudaTargets LIBRARY DESTINATION lib)
install(TARGETS kiln_afcuda_with_driver LIBRARY DESTINATION lib)
install(EXPORT ArrayFireCudaTargets NAMESPACE ArrayFire:: DESTINATION ${package})
