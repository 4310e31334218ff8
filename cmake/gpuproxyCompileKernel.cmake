# For gpuproxy_add_kernel: compiles SOURCE to OUTPUT, and lists the files that it includes in OUTPUT.d.

execute_process(COMMAND "${GLSLC}" -fshader-stage=compute --target-env=vulkan1.1 ${OPTIONS} -mfmt=c
  -MD -MF "${OUTPUT}.d" -MT words "${SOURCE}" -o "${OUTPUT}" COMMAND_ERROR_IS_FATAL ANY)

# glslc leaves the spaces in a path unescaped. Each path is absolute, so only a space before a slash ends one.
file(READ "${OUTPUT}.d" rule)
string(REGEX REPLACE "^words" "${OUTPUT}" rule "${rule}")
string(REGEX REPLACE " ([^/])" "\\\\ \\1" rule "${rule}")
file(WRITE "${OUTPUT}.d" "${rule}")
