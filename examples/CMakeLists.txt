# The examples use the public interface alone, as a user's program does.
set(CMAKE_RUNTIME_OUTPUT_DIRECTORY ${CMAKE_CURRENT_BINARY_DIR})

add_library(regress_csv OBJECT regress/csv.cpp)
target_include_directories(regress_csv INTERFACE regress)

add_executable(regress regress/main.cpp regress/fit.cpp regress/groups.cpp)
target_link_libraries(regress PRIVATE regress_csv kiln)
add_dependencies(regress kiln_plugins)

foreach(example conjugate_gradient pca spectral_pde)
    add_executable(${example} ${example}.cpp)
    target_link_libraries(${example} PRIVATE kiln)
    add_dependencies(${example} kiln_plugins)
endforeach()
