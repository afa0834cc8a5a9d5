# Defines the target kiln_vector_math: a library with vector forms of exp, sin, erf and the
# like, with KILN_VECTOR_MATH=1. Where the system has none, the target is empty.
include(CheckCSourceCompiles)

if(CMAKE_SYSTEM_PROCESSOR MATCHES "^(x86_64|AMD64)$")
    set(library mvec)
    set(vector_erff _ZGVdN8v_erff)
elseif(CMAKE_SYSTEM_PROCESSOR MATCHES "^(aarch64|arm64)$")
    set(library sleef)
    set(vector_erff Sleef_erff4_u10)
endif()

# erff is among the last that glibc added (2.35), so a library that has it has the rest.
if(vector_erff)
    set(CMAKE_REQUIRED_LIBRARIES ${library} m)
    check_c_source_compiles("void ${vector_erff}(void); int main(void) { ${vector_erff}(); }" KILN_HAS_VECTOR_MATH)
    unset(CMAKE_REQUIRED_LIBRARIES)
endif()

add_library(kiln_vector_math INTERFACE)
if(KILN_HAS_VECTOR_MATH)
    target_link_libraries(kiln_vector_math INTERFACE ${library})
    target_compile_definitions(kiln_vector_math INTERFACE KILN_VECTOR_MATH=1)
else()
    message(STATUS "Kiln: no vector maths library, so the CPU computes exp, sin and the like one element at a time")
endif()
