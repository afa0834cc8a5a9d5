# Defines the target Kiln::kiln. By the real path: through /lib, a link to /usr/lib, the headers would not be found.
get_filename_component(_kiln_targets "${CMAKE_CURRENT_LIST_DIR}/KilnTargets.cmake" REALPATH)
include("${_kiln_targets}")
unset(_kiln_targets)
