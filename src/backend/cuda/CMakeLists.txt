# nvcc builds only CUB's sorts, from the toolkit whose libraries are linked. By default it makes machine
# code for the first architecture of each generation, and PTX for generations to come.
if(NOT DEFINED CMAKE_CUDA_COMPILER AND NOT DEFINED ENV{CUDACXX})
    set(CMAKE_CUDA_COMPILER ${CUDAToolkit_NVCC_EXECUTABLE})
endif()
if(NOT DEFINED CMAKE_CUDA_ARCHITECTURES AND NOT DEFINED ENV{CUDAARCHS})
    execute_process(COMMAND ${CUDAToolkit_NVCC_EXECUTABLE} --list-gpu-arch
        OUTPUT_VARIABLE listed COMMAND_ERROR_IS_FATAL ANY)
    string(REGEX MATCHALL "[0-9]+" architectures "${listed}")
    list(SORT architectures COMPARE NATURAL)
    list(GET architectures 0 oldest)
    list(FILTER architectures INCLUDE REGEX "^${oldest}$|0$")
    list(POP_BACK architectures newest)
    list(TRANSFORM architectures APPEND -real)
    set(CMAKE_CUDA_ARCHITECTURES ${architectures} ${newest})
endif()
enable_language(CUDA)
if(CMAKE_VERSION VERSION_LESS 3.25.2) # Does not know that nvcc has C++20.
    set(CMAKE_CUDA20_STANDARD_COMPILE_OPTION -std=c++20)
    set(CMAKE_CUDA20_EXTENSION_COMPILE_OPTION -std=c++20)
endif()
set(CMAKE_CUDA_STANDARD 20)
set(CMAKE_CUDA_VISIBILITY_PRESET hidden)
set(CMAKE_CUDA_RUNTIME_LIBRARY Shared)

set(root ${PROJECT_SOURCE_DIR}/src)
set(embed ${PROJECT_SOURCE_DIR}/cmake/EmbedHeaders.cmake)
file(GLOB scalar_headers CONFIGURE_DEPENDS RELATIVE ${root} ${root}/core/scalar/*.hpp)
file(GLOB kernel_headers CONFIGURE_DEPENDS RELATIVE ${root} kernels/*.cuh kernels/small/*.cuh)
set(headers ${scalar_headers} core/sort_key.hpp ${kernel_headers})
list(TRANSFORM headers PREPEND ${root}/ OUTPUT_VARIABLE header_files)
add_custom_command(OUTPUT embedded.cpp
    COMMAND ${CMAKE_COMMAND} -DROOT=${root} "-DHEADERS=${headers}" -DOUTPUT=embedded.cpp -P ${embed}
    DEPENDS ${embed} ${header_files}
    COMMENT "Embedding the kernels' headers"
    VERBATIM)

# From a kernel to its machine code. None of it needs a GPU, so the tests link it too.
file(GLOB jit_sources CONFIGURE_DEPENDS jit/*.cpp compiler.cpp disk_cache.cpp target.cpp)
add_library(kiln_cuda_jit STATIC ${jit_sources} ${CMAKE_CURRENT_BINARY_DIR}/embedded.cpp)
# The file rather than its target, which would bring libcuda with it.
get_target_property(nvrtc CUDA::nvrtc IMPORTED_LOCATION)
target_link_libraries(kiln_cuda_jit PUBLIC kiln_internal PRIVATE ${nvrtc} ${CMAKE_DL_LIBS})
target_include_directories(kiln_cuda_jit SYSTEM PRIVATE ${CUDAToolkit_INCLUDE_DIRS})
# RPATH rather than RUNPATH: NVRTC opens libnvrtc-builtins by name, and only an RPATH is inherited.
target_link_options(kiln_cuda_jit INTERFACE LINKER:--disable-new-dtags)

file(GLOB sources CONFIGURE_DEPENDS *.cpp)
list(REMOVE_ITEM sources ${jit_sources})
add_library(kiln_cuda MODULE ${sources})
target_link_libraries(kiln_cuda PRIVATE kiln_cuda_jit CUDA::cudart ${CMAKE_DL_LIBS})
add_subdirectory(library)
target_precompile_headers(kiln_cuda PRIVATE ${common_headers} ${root}/core/library.hpp)
set_source_files_properties(library/sort.cu PROPERTIES SKIP_PRECOMPILE_HEADERS ON)

if(BUILD_TESTING)
    # Never linked or run: it passes by compiling.
    add_library(kiln_scalar_check OBJECT ${PROJECT_SOURCE_DIR}/test/cuda/scalar_check.cu)
    target_link_libraries(kiln_scalar_check PRIVATE kiln_internal)
    list(TRANSFORM scalar_headers PREPEND --pre-include= OUTPUT_VARIABLE includes)
    target_compile_options(kiln_scalar_check PRIVATE ${includes} --Werror=cross-execution-space-call)
    list(GET CMAKE_CUDA_ARCHITECTURES 0 architecture)
    set_target_properties(kiln_scalar_check PROPERTIES CUDA_ARCHITECTURES ${architecture})
endif()
