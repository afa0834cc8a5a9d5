find_package(benchmark 1.7 REQUIRED)
find_package(LAPACK REQUIRED)

add_executable(kiln_bench
    main.cpp contest.cpp inputs.cpp peer.cpp cpu_peer.cpp
    product_cases.cpp signal_cases.cpp solver_cases.cpp spectrum_cases.cpp)
add_dependencies(kiln_bench kiln_plugins)
# The peers call the very libraries that the plug-ins do.
target_include_directories(kiln_bench SYSTEM PRIVATE ${LAPACKE_INCLUDE_DIR})
target_link_libraries(kiln_bench PRIVATE kiln benchmark::benchmark ${LAPACKE_LIBRARY} ${LAPACK_LIBRARIES})
set_target_properties(kiln_bench PROPERTIES BUILD_RPATH_USE_ORIGIN ON)

if(KILN_FFTW)
    target_include_directories(kiln_bench SYSTEM PRIVATE ${FFTW_INCLUDE_DIR})
    target_link_libraries(kiln_bench PRIVATE ${FFTW_fftw3f_threads_LIBRARY} ${FFTW_fftw3f_LIBRARY})
    target_compile_definitions(kiln_bench PRIVATE KILN_FFTW)
endif()

if(TARGET kiln_cuda)
    target_sources(kiln_bench PRIVATE cuda_peer.cpp)
    target_link_libraries(kiln_bench PRIVATE CUDA::cudart CUDA::cublas CUDA::cusolver CUDA::cufft CUDA::cusparse)
    target_compile_definitions(kiln_bench PRIVATE KILN_CUDA)
endif()
