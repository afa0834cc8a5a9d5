option(KILN_FFTW "Compute the CPU's Fourier transforms with FFTW, which is under the GPL" ON)

find_package(LAPACK REQUIRED)
find_library(LAPACKE_LIBRARY lapacke REQUIRED)
find_path(LAPACKE_INCLUDE_DIR lapacke.h REQUIRED)

target_sources(kiln_cpu PRIVATE
    library.cpp algebra.cpp filters.cpp lapack.cpp sort.cpp sparse.cpp spectra.cpp triangularize.cpp)
target_include_directories(kiln_cpu SYSTEM PRIVATE ${LAPACKE_INCLUDE_DIR})
target_link_libraries(kiln_cpu PRIVATE ${LAPACKE_LIBRARY} ${LAPACK_LIBRARIES} hwy::hwy_contrib)

if(KILN_FFTW)
    find_path(FFTW_INCLUDE_DIR fftw3.h REQUIRED)
    foreach(name fftw3_threads fftw3f_threads fftw3 fftw3f)
        find_library(FFTW_${name}_LIBRARY ${name} REQUIRED)
        target_link_libraries(kiln_cpu PRIVATE ${FFTW_${name}_LIBRARY})
    endforeach()
    target_sources(kiln_cpu PRIVATE fft.cpp)
    target_include_directories(kiln_cpu SYSTEM PRIVATE ${FFTW_INCLUDE_DIR})
    target_compile_definitions(kiln_cpu PRIVATE KILN_FFTW)
endif()
