set(KILN_BENCH_MARCH native CACHE STRING "The -march of the benchmarks' hand-written CPU loops")

find_package(benchmark 1.7 REQUIRED)
find_package(LAPACK REQUIRED)
find_package(OpenMP REQUIRED COMPONENTS CXX)

# kiln_bench runs this from its own folder. It links no more than a user's program would.
add_executable(kiln_first_use first_use/child.cpp)
target_link_libraries(kiln_first_use PRIVATE kiln)

if(TARGET kiln_mpi)
    add_executable(kiln_mpi_bench mpi/main.cpp)
    target_include_directories(kiln_mpi_bench PRIVATE .)
    target_link_libraries(kiln_mpi_bench PRIVATE kiln_mpi)
    target_compile_definitions(kiln_mpi_bench PRIVATE ${without_mpi_classes})
    set_target_properties(kiln_mpi_bench PROPERTIES BUILD_RPATH_USE_ORIGIN ON)
endif()

add_executable(kiln_bench
    main.cpp contest.cpp measure.cpp programs.cpp sweep.cpp table.cpp
    first_use/cases.cpp fused/cases.cpp fused/cpu_baselines.cpp operators/cases.cpp tensor/cases.cpp
    library/cases.cpp library/inputs.cpp library/peer.cpp library/cpu_peer.cpp
    library/product_cases.cpp library/signal_cases.cpp library/solver_cases.cpp library/spectrum_cases.cpp)
add_dependencies(kiln_bench kiln_first_use)
target_include_directories(kiln_bench PRIVATE .)
target_precompile_headers(kiln_bench PRIVATE <algorithm> <chrono> <functional> <memory> <sstream> <kiln/kiln.h>)
# The peers call the very libraries that the plug-ins do.
target_include_directories(kiln_bench SYSTEM PRIVATE ${LAPACKE_INCLUDE_DIR})
target_link_libraries(kiln_bench PRIVATE
    kiln benchmark::benchmark hwy::hwy hwy::hwy_contrib ${OpenMP_CXX_LIBRARIES} ${LAPACKE_LIBRARY} ${LAPACK_LIBRARIES})
set_target_properties(kiln_bench kiln_first_use PROPERTIES BUILD_RPATH_USE_ORIGIN ON)
# Not for linking: there -ffast-math would flush the whole program's subnormals to zero.
set_source_files_properties(fused/cpu_baselines.cpp PROPERTIES
    COMPILE_OPTIONS "-O3;-march=${KILN_BENCH_MARCH};-ffast-math;${OpenMP_CXX_FLAGS}" SKIP_PRECOMPILE_HEADERS ON)

if(KILN_FFTW)
    target_include_directories(kiln_bench SYSTEM PRIVATE ${FFTW_INCLUDE_DIR})
    target_link_libraries(kiln_bench PRIVATE ${FFTW_fftw3f_threads_LIBRARY} ${FFTW_fftw3f_LIBRARY})
    target_compile_definitions(kiln_bench PRIVATE KILN_FFTW)
endif()

find_path(OPENCV_INCLUDE_DIR opencv2/imgproc.hpp PATH_SUFFIXES opencv4)
find_library(OPENCV_CORE_LIBRARY opencv_core)
find_library(OPENCV_IMGPROC_LIBRARY opencv_imgproc)
if(OPENCV_INCLUDE_DIR AND OPENCV_CORE_LIBRARY AND OPENCV_IMGPROC_LIBRARY)
    target_sources(kiln_bench PRIVATE images.cpp)
    target_include_directories(kiln_bench SYSTEM PRIVATE ${OPENCV_INCLUDE_DIR})
    target_link_libraries(kiln_bench PRIVATE ${OPENCV_IMGPROC_LIBRARY} ${OPENCV_CORE_LIBRARY})
    target_compile_definitions(kiln_bench PRIVATE KILN_OPENCV)
else()
    message(STATUS "kiln_bench has no image cases: they need OpenCV")
endif()

if(TARGET kiln_cuda)
    # The plug-in's folder enabled the language and chose the architectures, but only for itself.
    get_target_property(CMAKE_CUDA_ARCHITECTURES kiln_cuda CUDA_ARCHITECTURES)
    enable_language(CUDA)
    target_sources(kiln_bench PRIVATE fused/cuda_baselines.cu library/cuda_peer.cpp operators/cub_scans.cu)
    set_source_files_properties(fused/cuda_baselines.cu operators/cub_scans.cu PROPERTIES SKIP_PRECOMPILE_HEADERS ON)
    set_target_properties(kiln_bench PROPERTIES
        CUDA_ARCHITECTURES "${CMAKE_CUDA_ARCHITECTURES}" CUDA_STANDARD 17 CUDA_RUNTIME_LIBRARY Shared)
    target_link_libraries(kiln_bench PRIVATE CUDA::cudart CUDA::cublas CUDA::cusolver CUDA::cufft CUDA::cusparse)
    target_compile_definitions(kiln_bench PRIVATE KILN_CUDA)
endif()
