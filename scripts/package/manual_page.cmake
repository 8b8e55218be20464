# Writes profuse.1, with the options as the program's own help gives them, so that the two cannot disagree.
foreach(command IN ITEMS merge collect show diff overlap order blame)
  execute_process(COMMAND "${PROFUSE}" ${command} --help OUTPUT_VARIABLE help COMMAND_ERROR_IS_FATAL ANY)
  string(REPLACE "\\" "\\e" help "${help}")
  string(REPLACE "-" "\\-" ${command} "${help}")
endforeach()
configure_file("${CMAKE_CURRENT_LIST_DIR}/profuse.1.in" profuse.1 @ONLY)
