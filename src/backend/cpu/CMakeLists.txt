find_package(TBB 2021 REQUIRED CONFIG)
include(${PROJECT_SOURCE_DIR}/cmake/VectorMath.cmake)

file(GLOB sources CONFIGURE_DEPENDS *.cpp engine/*.cpp)
add_library(kiln_cpu MODULE ${sources})
target_link_libraries(kiln_cpu PRIVATE kiln_internal kiln_vector_math hwy::hwy TBB::tbb)
target_precompile_headers(kiln_cpu PRIVATE ${common_headers})
# These let loops vectorise without changing a result. The instruction set is chosen at run time, so
# there is no -march; infinities, NaNs and rounding must stay right, so there is no -ffast-math.
target_compile_options(kiln_cpu PRIVATE -O3 -fno-math-errno -fno-trapping-math -ffp-contract=off)
# oneTBB's templates synchronise inside its library, where ThreadSanitizer cannot see.
set_source_files_properties(threads.cpp PROPERTIES COMPILE_OPTIONS "-O2;-fno-sanitize=thread" SKIP_PRECOMPILE_HEADERS ON)

add_subdirectory(library)
