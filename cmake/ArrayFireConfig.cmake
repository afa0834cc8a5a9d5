# Kiln under ArrayFire's names. It defines the targets ArrayFire::af, ArrayFire::afcpu and, where the CUDA plug-in
# is installed, ArrayFire::afcuda, with the variables and components that ArrayFire's own package has.

get_filename_component(_kiln_prefix "${CMAKE_CURRENT_LIST_DIR}/../../.." ABSOLUTE)
if(NOT TARGET ArrayFire::af)
    include("${_kiln_prefix}/lib/cmake/Kiln/KilnConfig.cmake")
    include("${CMAKE_CURRENT_LIST_DIR}/ArrayFireTargets.cmake")
    include("${CMAKE_CURRENT_LIST_DIR}/ArrayFireCudaTargets.cmake" OPTIONAL)
endif()

set(ArrayFire_INCLUDE_DIRS "${_kiln_prefix}/include")
set(ArrayFire_LIBRARIES ArrayFire::af)
foreach(_kiln_component Unified CPU CUDA OpenCL oneAPI)
    string(TOLOWER "af${_kiln_component}" _kiln_library)
    string(REPLACE unified "" _kiln_library ${_kiln_library})
    if(TARGET ArrayFire::${_kiln_library})
        set(ArrayFire_${_kiln_component}_FOUND ON)
        set(ArrayFire_${_kiln_component}_LIBRARIES ArrayFire::${_kiln_library})
    else()
        set(ArrayFire_${_kiln_component}_FOUND OFF)
    endif()
endforeach()

foreach(_kiln_component IN LISTS ArrayFire_FIND_COMPONENTS)
    if(ArrayFire_FIND_REQUIRED_${_kiln_component} AND NOT ArrayFire_${_kiln_component}_FOUND)
        set(ArrayFire_FOUND FALSE)
        string(CONCAT ArrayFire_NOT_FOUND_MESSAGE "The component ${_kiln_component} is not installed. "
            "This is Kiln, which has Unified, CPU and, with the package kiln-cuda, CUDA.")
    endif()
endforeach()

unset(_kiln_library)
unset(_kiln_prefix)
