add_executable(kiln_accuracy main.cpp arguments.cpp functions.cpp)
target_link_libraries(kiln_accuracy PRIVATE kiln_test_support)
set_source_files_properties(main.cpp PROPERTIES COMPILE_OPTIONS -O1)

add_test(NAME accuracy_in_brief COMMAND kiln_accuracy 8192)
add_large_test(accuracy kiln_accuracy)

# The part of the suite that is compiled for AArch64 and run under qemu.
set(portable arith_test maths_test narrow_test reduce_test by_key_test scan_test
    random_program_test reductions)
list(TRANSFORM portable REPLACE .+ ../ops/\\0.cpp)
add_executable(kiln_portable_tests EXCLUDE_FROM_ALL ${portable})
target_link_libraries(kiln_portable_tests PRIVATE kiln_test_support)
# Or clang-tidy would read each of these files twice.
set_target_properties(kiln_portable_tests PROPERTIES EXPORT_COMPILE_COMMANDS OFF)
add_large_test(aarch64 ${PROJECT_SOURCE_DIR}/scripts/check-aarch64.sh)
