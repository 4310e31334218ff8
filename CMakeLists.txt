# For FetchContent and add_subdirectory: builds the library with cargo. To install it, use make.
cmake_minimum_required(VERSION 3.20)
project(gpuproxy NONE)

find_program(GPUPROXY_CARGO cargo HINTS "$ENV{HOME}/.cargo/bin")
if(NOT GPUPROXY_CARGO)
  message(FATAL_ERROR "Building gpuproxy needs Rust 1.88 or later, from https://rustup.rs")
endif()
set(GPUPROXY_TARGET_DIR "${CMAKE_CURRENT_BINARY_DIR}/cargo" CACHE PATH "Where cargo builds gpuproxy")

set(built "${GPUPROXY_TARGET_DIR}/release")
set(here "${CMAKE_CURRENT_BINARY_DIR}")
add_custom_target(gpuproxy_cargo
  COMMAND "${GPUPROXY_CARGO}" build --release --locked -p libgpuproxy --target-dir "${GPUPROXY_TARGET_DIR}"
  COMMAND "${CMAKE_COMMAND}" -E copy_if_different "${built}/libgpuproxy.so" "${here}/libgpuproxy.so.1"
  COMMAND "${CMAKE_COMMAND}" -E copy_if_different "${built}/libgpuproxy.a" "${here}/libgpuproxy.a"
  BYPRODUCTS "${here}/libgpuproxy.so.1" "${here}/libgpuproxy.a"
  WORKING_DIRECTORY "${CMAKE_CURRENT_SOURCE_DIR}" USES_TERMINAL VERBATIM)

include(cmake/gpuproxyTargets.cmake)
_gpuproxy_import("${here}" "${CMAKE_CURRENT_SOURCE_DIR}/include" GLOBAL)
add_dependencies(gpuproxy::gpuproxy gpuproxy_cargo)
add_dependencies(gpuproxy::static gpuproxy_cargo)
