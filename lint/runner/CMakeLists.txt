# cudalint-run. On a GPU machine without libclang it also builds alone: cmake -S lint/runner -B build
cmake_minimum_required(VERSION 3.22)
get_filename_component(root ${CMAKE_CURRENT_SOURCE_DIR}/../.. ABSOLUTE)
if(CMAKE_SOURCE_DIR STREQUAL CMAKE_CURRENT_SOURCE_DIR)
  file(STRINGS ${root}/CMakeLists.txt project_line REGEX "^project\\(")
  string(REGEX MATCH "[0-9]+\\.[0-9.]+" version "${project_line}")
  project(cudalint-run VERSION ${version} LANGUAGES C)
  add_compile_definitions(_GNU_SOURCE CUDALINT_VERSION="${version}")
  include_directories(${root})
endif()

# The C library stays shared: the driver is a shared library that needs the system's own.
option(CUDALINT_STATIC_RUNNER "Link Jansson into cudalint-run, which then needs only the C library" OFF)
find_package(PkgConfig REQUIRED)
pkg_check_modules(JANSSON REQUIRED IMPORTED_TARGET jansson)
set(jansson PkgConfig::JANSSON)
if(CUDALINT_STATIC_RUNNER)
  find_library(JANSSON_ARCHIVE libjansson.a HINTS ${JANSSON_LIBRARY_DIRS} REQUIRED)
  set(jansson ${JANSSON_ARCHIVE})
endif()

set(runner_data device-db/limits.json lint/runner/repro_host.cpp)
list(TRANSFORM runner_data PREPEND ${root}/ OUTPUT_VARIABLE runner_data_paths)
add_custom_command(
  OUTPUT runner_data.c
  COMMAND ${CMAKE_COMMAND} "-DFILES=${runner_data}" -DROOT=${root} -DOUTPUT=runner_data.c
          -P ${root}/lint/cmake/embed.cmake
  DEPENDS ${runner_data_paths} ${root}/lint/cmake/embed.cmake
  VERBATIM)

file(GLOB runner_sources CONFIGURE_DEPENDS *.c ${root}/lint/toolkit/*.c)
list(FILTER runner_sources EXCLUDE REGEX "/main\\.c$")
add_library(cudalint-replay STATIC ${runner_sources} ${root}/lint/support/embedded.c runner_data.c)
target_include_directories(cudalint-replay SYSTEM PUBLIC ${JANSSON_INCLUDE_DIRS})
target_link_libraries(cudalint-replay PUBLIC ${jansson} ${CMAKE_DL_LIBS})

add_executable(cudalint-run main.c)
target_link_libraries(cudalint-run PRIVATE cudalint-replay)
set_target_properties(cudalint-run PROPERTIES RUNTIME_OUTPUT_DIRECTORY ${CMAKE_BINARY_DIR})
install(TARGETS cudalint-run)
