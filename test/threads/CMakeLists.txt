# A program of its own, so that scripts/check-threads.sh need not build the whole suite.
file(GLOB thread_sources CONFIGURE_DEPENDS *.cpp)
add_executable(kiln_thread_tests ${thread_sources})
use_test_support(kiln_thread_tests)
add_test(NAME threads COMMAND kiln_thread_tests --gtest_brief=1)

# Under ThreadSanitizer, building takes far longer than running. So nothing is optimised.
if(CMAKE_CXX_FLAGS MATCHES "-fsanitize=thread")
    foreach(target kiln kiln_cpu kiln_oracle)
        target_compile_options(${target} PRIVATE -O0)
    endforeach()
endif()
