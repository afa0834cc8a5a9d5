# The guide's examples join the suite, and so run on every backend.
set(guide ${PROJECT_SOURCE_DIR}/docs/guide.md)
set(examples ${CMAKE_CURRENT_BINARY_DIR}/guide_examples.inc)
set(script ${CMAKE_CURRENT_SOURCE_DIR}/ExtractExamples.cmake)
add_custom_command(OUTPUT ${examples}
    COMMAND ${CMAKE_COMMAND} -DINPUT=${guide} -DOUTPUT=${examples} -P ${script}
    DEPENDS ${guide} ${script}
    VERBATIM)
add_custom_target(kiln_guide_examples DEPENDS ${examples})

add_dependencies(kiln_tests kiln_guide_examples)
target_sources(kiln_tests PRIVATE guide_test.cpp)
target_include_directories(kiln_tests PRIVATE ${CMAKE_CURRENT_BINARY_DIR})
