target_sources(kiln_cuda PRIVATE library.cpp blas.cpp linear.cpp solver.cpp fft.cpp sparse.cpp named.cpp sort.cu)
target_link_libraries(kiln_cuda PRIVATE CUDA::cublas CUDA::cublasLt CUDA::cusolver CUDA::cufft CUDA::cusparse)
