# The targets and the function that an installed gpuproxy and a fetched one both give.

function(_gpuproxy_import library_folder include_folder)
  add_library(gpuproxy::gpuproxy SHARED IMPORTED ${ARGN})
  set_target_properties(gpuproxy::gpuproxy PROPERTIES
    IMPORTED_LOCATION "${library_folder}/libgpuproxy.so.1" IMPORTED_SONAME libgpuproxy.so.1)
  add_library(gpuproxy::static STATIC IMPORTED ${ARGN})
  set_target_properties(gpuproxy::static PROPERTIES
    IMPORTED_LOCATION "${library_folder}/libgpuproxy.a" INTERFACE_LINK_LIBRARIES "pthread;dl;m")
  set_target_properties(gpuproxy::gpuproxy gpuproxy::static PROPERTIES
    INTERFACE_INCLUDE_DIRECTORIES "${include_folder}" INTERFACE_COMPILE_FEATURES cxx_std_17)
endfunction()

# gpuproxy_add_kernel(<target> <source> [NAME <name>] [OPTIONS <glslc's options>...])
#
# Compiles a GLSL or HLSL compute shader with the target. Its sources can then include "<name>.spv.h", which has
# `static const uint32_t <name>_spv[]`. The name is by default the source's, without its extension.
function(gpuproxy_add_kernel target source)
  cmake_parse_arguments(PARSE_ARGV 2 arg "" NAME OPTIONS)
  if(arg_UNPARSED_ARGUMENTS)
    message(FATAL_ERROR "gpuproxy_add_kernel takes one source, NAME and OPTIONS, but not ${arg_UNPARSED_ARGUMENTS}")
  endif()
  find_program(GPUPROXY_GLSLC glslc HINTS "$ENV{VULKAN_SDK}/bin")
  if(NOT GPUPROXY_GLSLC)
    message(FATAL_ERROR "gpuproxy_add_kernel needs glslc: install Debian's package glslc, or set GPUPROXY_GLSLC")
  endif()
  get_filename_component(source "${source}" ABSOLUTE)
  if(NOT DEFINED arg_NAME)
    get_filename_component(arg_NAME "${source}" NAME_WLE)
  endif()
  string(MAKE_C_IDENTIFIER "${arg_NAME}" name)
  set(folder "${CMAKE_CURRENT_BINARY_DIR}/${target}.kernels")
  file(CONFIGURE OUTPUT "${folder}/${name}.spv.h" CONTENT
    "#pragma once\n#include <stdint.h>\nstatic const uint32_t ${name}_spv[] =\n#include \"${name}.words\"\n;\n")
  add_custom_command(OUTPUT "${folder}/${name}.words"
    COMMAND "${CMAKE_COMMAND}" "-DGLSLC=${GPUPROXY_GLSLC}" "-DSOURCE=${source}" "-DOUTPUT=${folder}/${name}.words"
      "-DOPTIONS=${arg_OPTIONS}" -P "${CMAKE_CURRENT_FUNCTION_LIST_DIR}/gpuproxyCompileKernel.cmake"
    DEPENDS "${source}" DEPFILE "${folder}/${name}.words.d" COMMENT "Compiling kernel ${name}" VERBATIM)
  target_sources(${target} PRIVATE "${folder}/${name}.words")
  target_include_directories(${target} PRIVATE "${folder}")
endfunction()
