# Finds libclang 19 or later; -DLLVM_ROOT=DIR chooses one.
file(GLOB llvm_roots /usr/lib/llvm-19 /usr/lib/llvm-[2-9][0-9])
list(SORT llvm_roots ORDER DESCENDING)
find_path(LIBCLANG_INCLUDE clang-c/Index.h HINTS ${LLVM_ROOT} ${llvm_roots} PATH_SUFFIXES include REQUIRED)
get_filename_component(llvm_root ${LIBCLANG_INCLUDE} DIRECTORY)
find_library(LIBCLANG_LIBRARY clang HINTS ${llvm_root}/lib REQUIRED)
file(GLOB clang_wrapper ${llvm_root}/lib*/clang/*/include/__clang_cuda_runtime_wrapper.h)
if(NOT clang_wrapper)
  message(FATAL_ERROR "clang's built-in headers are missing from ${llvm_root}")
endif()
list(GET clang_wrapper 0 clang_wrapper)
file(REAL_PATH ${clang_wrapper} clang_wrapper) # a link named for the point release goes with the next one
string(REGEX REPLACE "/include/[^/]*$" "" clang_resource_dir ${clang_wrapper})

add_library(libclang INTERFACE)
target_include_directories(libclang SYSTEM INTERFACE ${LIBCLANG_INCLUDE})
target_link_libraries(libclang INTERFACE ${LIBCLANG_LIBRARY})
target_compile_definitions(libclang INTERFACE CLANG_RESOURCE_DIR="${clang_resource_dir}")
