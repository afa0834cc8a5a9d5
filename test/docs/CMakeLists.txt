# The manual's examples join the suite, and so run on every backend.
set(script ${CMAKE_CURRENT_SOURCE_DIR}/ExtractExamples.cmake)
foreach(page guide numerics images precision capture extending)
    set(text ${PROJECT_SOURCE_DIR}/docs/${page}.md)
    set(examples ${CMAKE_CURRENT_BINARY_DIR}/${page}_examples.inc)
    add_custom_command(OUTPUT ${examples}
        COMMAND ${CMAKE_COMMAND} -DINPUT=${text} -DOUTPUT=${examples} -P ${script}
        DEPENDS ${text} ${script}
        VERBATIM)
    add_custom_target(kiln_${page}_examples DEPENDS ${examples})
    add_dependencies(kiln_tests kiln_${page}_examples)
endforeach()

target_sources(kiln_tests PRIVATE guide_test.cpp)
target_include_directories(kiln_tests PRIVATE ${CMAKE_CURRENT_BINARY_DIR})
