// Kernel symbols as clang and nvcc each spell them.
#pragma once

// The demangled signature, without the marks that only one of the compilers adds, so that both spellings of
// a kernel give one text. A symbol that is not mangled stands for itself. The caller frees it.
char *symbol_signature(const char *symbol);
// A signature less its return type and parameters: "ns::blur<float>". The caller frees it.
char *symbol_name(const char *signature);
