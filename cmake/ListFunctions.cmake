# Writes the line `FORWARD name` for each function that a shared library exports.
#   cmake -DNM=nm -DLIBRARY=file.so -DOUTPUT=file.inc -P ListFunctions.cmake

execute_process(COMMAND ${NM} --dynamic --defined-only ${LIBRARY} OUTPUT_VARIABLE symbols COMMAND_ERROR_IS_FATAL ANY)
string(REGEX MATCHALL " [TW] [^\n]+\n" functions "${symbols}")
list(TRANSFORM functions REPLACE "^ [TW] " "FORWARD ")
file(WRITE ${OUTPUT} ${functions})
