target_sources(kiln_cuda PRIVATE library.cpp blas.cpp solver.cpp fft.cpp sparse.cpp named.cpp sort.cu)
target_link_libraries(kiln_cuda PRIVATE CUDA::cublas CUDA::cusolver CUDA::cufft CUDA::cusparse)
