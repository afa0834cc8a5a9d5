# What CPack makes: a tarball and a .deb of each of the components kiln, kiln_cuda and kiln_mpi.
set(CPACK_GENERATOR TGZ DEB)
set(CPACK_PACKAGE_NAME kiln)
set(CPACK_PACKAGE_CONTACT "The Kiln authors" CACHE STRING "The maintainer that the .deb packages name")
set(CPACK_RESOURCE_FILE_LICENSE ${PROJECT_SOURCE_DIR}/LICENSE)
set(CPACK_PROJECT_CONFIG_FILE ${CMAKE_CURRENT_LIST_DIR}/PackageFormats.cmake)
set(CPACK_STRIP_FILES ON)
set(CPACK_VERBATIM_VARIABLES ON)

set(suffix ${PROJECT_VERSION}-linux-${CMAKE_SYSTEM_PROCESSOR})
set(CPACK_PACKAGE_FILE_NAME kiln-${suffix})
set(CPACK_ARCHIVE_COMPONENT_INSTALL ON)
set(CPACK_ARCHIVE_KILN_FILE_NAME kiln-${suffix})
set(CPACK_ARCHIVE_KILN_CUDA_FILE_NAME kiln-cuda-${suffix})
set(CPACK_ARCHIVE_KILN_MPI_FILE_NAME kiln-mpi-${suffix})

set(CPACK_DEB_COMPONENT_INSTALL ON)
set(CPACK_DEBIAN_FILE_NAME DEB-DEFAULT)
set(CPACK_DEBIAN_PACKAGE_SECTION libs)

set(CPACK_DEBIAN_KILN_PACKAGE_NAME kiln)
set(CPACK_DEBIAN_KILN_DESCRIPTION "The library, its CPU backend, its headers and kiln-info.")
if(KILN_FFTW)
    string(APPEND CPACK_DEBIAN_KILN_DESCRIPTION "\nThe CPU backend links FFTW, which is under the GPL.")
endif()
set(CPACK_DEBIAN_KILN_PACKAGE_SHLIBDEPS ON)
# Debian's packages of ArrayFire, and ArrayFire's own, have the same headers and the same libraries' names.
set(CPACK_DEBIAN_KILN_PACKAGE_CONFLICTS "libarrayfire-dev, arrayfire-headers")
if(KILN_ARRAYFIRE_NAMES)
    string(APPEND CPACK_DEBIAN_KILN_PACKAGE_CONFLICTS
        ", arrayfire-cmake, libarrayfire-cpu3, libarrayfire-cpu-dev, libarrayfire-unified3, libarrayfire-unified-dev")
    set(CPACK_DEBIAN_KILN_CUDA_PACKAGE_CONFLICTS "libarrayfire-cuda3, libarrayfire-cuda-dev")
endif()

if(TARGET kiln_cuda)
    set(toolkit ${CUDAToolkit_VERSION_MAJOR}.${CUDAToolkit_VERSION_MINOR})
    set(CPACK_DEBIAN_KILN_PACKAGE_SUGGESTS kiln-cuda)
    set(CPACK_DEBIAN_KILN_CUDA_PACKAGE_NAME kiln-cuda)
    set(CPACK_DEBIAN_KILN_CUDA_DESCRIPTION
        "The CUDA backend. It needs NVIDIA's driver and the libraries of CUDA ${toolkit}.")
    set(CPACK_DEBIAN_KILN_CUDA_PACKAGE_DEPENDS "kiln (= ${PROJECT_VERSION})")
    # Not a dependency, because CUDA is as often installed without dpkg.
    string(REPLACE . - CPACK_DEBIAN_KILN_CUDA_PACKAGE_RECOMMENDS cuda-libraries-${toolkit})
endif()

if(TARGET kiln_mpi)
    set(CPACK_DEBIAN_KILN_MPI_PACKAGE_NAME kiln-mpi)
    set(CPACK_DEBIAN_KILN_MPI_DESCRIPTION "Arrays across the processes of an MPI job.")
    set(CPACK_DEBIAN_KILN_MPI_PACKAGE_DEPENDS "kiln (= ${PROJECT_VERSION})")
    set(CPACK_DEBIAN_KILN_MPI_PACKAGE_SHLIBDEPS ON)
    set(CPACK_DEBIAN_PACKAGE_SHLIBDEPS_PRIVATE_DIRS ${CMAKE_LIBRARY_OUTPUT_DIRECTORY})
endif()

include(CPack)
