// The flags with which nvcc may be run. They can come from a findings file, which is not trusted.
#pragma once

#include "lint/toolkit/plain.h"

typedef enum {
    NVCC_FLAG_REFUSED,
    NVCC_FLAG_SWITCH,  // -std=c++17, -maxrregcount=64, -G: from a fixed list
    NVCC_FLAG_MACRO,   // -DNAME=VALUE, -UNAME
    NVCC_FLAG_FOLDER,  // -IDIR, -iquote=DIR
    NVCC_FLAG_SYSTEM,  // -isystem=DIR, -idirafter=DIR
    NVCC_FLAG_INCLUDE, // -include=FILE
} NvccFlagKind;

typedef struct {
    NvccFlagKind kind;
    const char *prefix, *value;
} NvccFlag;

NvccFlag nvcc_flag_read(const char *word);
bool nvcc_flag_has_path(NvccFlag flag);
