// nvcc puts a hash of the file into the symbols of static kernels, anonymous namespaces and the lambdas of
// static functions. The extra scopes renumber a symbol's back-references, so symbols are compared demangled.
#include "lint/toolkit/symbol.h"

#include "lint/toolkit/plain.h"

#include <dlfcn.h>
#include <stdlib.h>
#include <string.h>

typedef char *Demangler(const char *symbol, char *buffer, size_t *length, int *status);

// The C++ library is wherever nvcc is, so it is loaded rather than linked.
static char *demangled(const char *symbol) {
    if (!plain_starts(symbol, "_Z"))
        return NULL;
    void *library = dlopen("libstdc++.so.6", RTLD_LAZY | RTLD_NODELETE);
    if (!library)
        return NULL;
    Demangler *demangle = (Demangler *)dlsym(library, "__cxa_demangle");
    char *text = demangle ? demangle(symbol, NULL, NULL, NULL) : NULL;
    dlclose(library);
    return text;
}

// With -rdc, a static kernel is "__nv_static_" LENGTH "_" TAG "_" SYMBOL.
static const char *without_static_tag(const char *symbol) {
    static const char prefix[] = "__nv_static_";
    if (!plain_starts(symbol, prefix))
        return symbol;
    char *tag = NULL;
    const size_t length = strtoul(symbol + strlen(prefix), &tag, 10);
    return length < strlen(tag) && length + 2 < strlen(tag) ? tag + length + 2 : symbol;
}

// Removes each stretch that opens with `first` and closes with `last`.
static void cut_all(char *text, const char *first, const char *last) {
    for (char *start = text, *end; (start = strstr(start, first)) && (end = strstr(start, last));) {
        end += strlen(last);
        memmove(start, end, strlen(end) + 1);
    }
}

char *symbol_signature(const char *symbol) {
    const char *bare = without_static_tag(symbol);
    char *text = demangled(bare);
    if (!text)
        text = plain_checked(strdup(bare));
    cut_all(text, "_INTERNAL_", "::");
    cut_all(text, "__device_stub__", "stub__");
    return text;
}

char *symbol_name(const char *signature) {
    size_t start = 0, end = strlen(signature);
    int depth = 0;
    for (size_t i = end; i-- > 0 && start == 0;) {
        depth += (signature[i] == ')') - (signature[i] == '(');
        if (depth == 0 && signature[i] == '(' && signature[end] == '\0')
            end = i;
        depth += (signature[i] == '>') - (signature[i] == '<');
        if (depth == 0 && signature[i] == ' ' && i < end)
            start = i + 1;
    }
    return plain_checked(strndup(signature + start, end - start));
}
