# It calls only libkiln's public functions.
file(GLOB sources CONFIGURE_DEPENDS *.cpp)
add_library(kiln_mpi SHARED ${sources})
add_library(Kiln::mpi ALIAS kiln_mpi)
target_link_libraries(kiln_mpi PUBLIC kiln MPI::MPI_CXX PRIVATE kiln_internal ${CMAKE_DL_LIBS})
target_compile_definitions(kiln_mpi PRIVATE ${without_mpi_classes})
target_precompile_headers(kiln_mpi PRIVATE <algorithm> <functional> <memory> <sstream> <arrayfire.h>)
# Never unloaded: MPI keeps the function that deletes a communicator's team.
target_link_options(kiln_mpi PRIVATE LINKER:-z,nodelete LINKER:--version-script=${exports})
set_target_properties(kiln_mpi PROPERTIES
    EXPORT_NAME mpi
    VERSION ${PROJECT_VERSION}
    SOVERSION ${PROJECT_VERSION_MAJOR}
    LINK_DEPENDS ${exports})

if(TARGET kiln_cuda)
    find_path(NCCL_INCLUDE_DIR nccl.h HINTS ${CUDAToolkit_INCLUDE_DIRS})
    find_library(NCCL_LIBRARY nccl HINTS ${CUDAToolkit_LIBRARY_DIR} ${NCCL_INCLUDE_DIR}/../lib)
endif()
if(TARGET kiln_cuda AND NCCL_INCLUDE_DIR AND NCCL_LIBRARY)
    target_include_directories(kiln_mpi SYSTEM PRIVATE ${NCCL_INCLUDE_DIR} ${CUDAToolkit_INCLUDE_DIRS})
    target_compile_definitions(kiln_mpi PRIVATE KILN_HAS_NCCL)
    # It is not linked, but is looked for there too.
    cmake_path(GET NCCL_LIBRARY PARENT_PATH folder)
    set_property(TARGET kiln_mpi APPEND PROPERTY INSTALL_RPATH ${folder})
    set_property(TARGET kiln_mpi APPEND PROPERTY BUILD_RPATH ${folder})
else()
    message(STATUS "Kiln: building libkiln_mpi without NCCL")
endif()

set(CMAKE_INSTALL_DEFAULT_COMPONENT_NAME kiln_mpi)
install(TARGETS kiln_mpi EXPORT KilnMpiTargets LIBRARY DESTINATION lib)
install(EXPORT KilnMpiTargets NAMESPACE Kiln:: DESTINATION lib/cmake/Kiln)
install(FILES ${PROJECT_SOURCE_DIR}/LICENSE DESTINATION share/doc/kiln-mpi RENAME copyright)
