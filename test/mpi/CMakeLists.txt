file(GLOB mpi_sources CONFIGURE_DEPENDS *.cpp)
add_executable(kiln_mpi_tests ${mpi_sources})
use_test_support(kiln_mpi_tests)
target_link_libraries(kiln_mpi_tests PRIVATE kiln_mpi)
target_compile_definitions(kiln_mpi_tests PRIVATE ${without_mpi_classes})

foreach(ranks 1 2 3)
    add_test(NAME mpi_${ranks}_ranks COMMAND ${mpirun} ${ranks} $<TARGET_FILE:kiln_mpi_tests>
        --gtest_brief=1 --gtest_filter=-Large.*)
    set_tests_properties(mpi_${ranks}_ranks PROPERTIES PROCESSORS ${ranks} TIMEOUT 600)
endforeach()
add_large_test(mpi_large ${mpirun} 2 $<TARGET_FILE:kiln_mpi_tests> --gtest_filter=Large.*-*oracle*)
