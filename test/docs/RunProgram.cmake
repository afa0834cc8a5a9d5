# Runs PROGRAM, which must succeed. If comments in SOURCE say what it "Prints:", those lines are its whole output.
execute_process(COMMAND ${PROGRAM} OUTPUT_VARIABLE output ECHO_OUTPUT_VARIABLE COMMAND_ERROR_IS_FATAL ANY)

file(READ ${SOURCE} rest)
set(expected "")
while(rest MATCHES "// Prints: ([^\n]*\n)(.*)")
    string(APPEND expected "${CMAKE_MATCH_1}")
    set(rest "${CMAKE_MATCH_2}")
endwhile()
if(NOT expected STREQUAL "" AND NOT output STREQUAL expected)
    message(FATAL_ERROR "The manual says that it prints:\n${expected}")
endif()
