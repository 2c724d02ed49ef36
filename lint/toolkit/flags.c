// The allow-list of nvcc flags.
#include "lint/toolkit/flags.h"

#include <string.h>

static const NvccFlag open_ended[] = {
    {NVCC_FLAG_MACRO, "-D", NULL},          {NVCC_FLAG_MACRO, "-U", NULL},
    {NVCC_FLAG_FOLDER, "-I", NULL},         {NVCC_FLAG_SYSTEM, "-isystem=", NULL},
    {NVCC_FLAG_FOLDER, "-iquote=", NULL},   {NVCC_FLAG_SYSTEM, "-idirafter=", NULL},
    {NVCC_FLAG_INCLUDE, "-include=", NULL},
};
static const char *const numbered[] = {"-std=c++", "-maxrregcount="};
static const char *const switches[] = {
    "-rdc=true", "-G", "-use_fast_math", "-fmad=false", "-ftz=true", "-prec-div=false", "-prec-sqrt=false",
};

static bool is_switch(const char *word) {
    for (size_t i = 0; i < PLAIN_COUNT(switches); i++)
        if (strcmp(word, switches[i]) == 0)
            return true;
    for (size_t i = 0; i < PLAIN_COUNT(numbered); i++) {
        const char *number = plain_starts(word, numbered[i]) ? word + strlen(numbered[i]) : "";
        if (*number && strspn(number, "0123456789") == strlen(number))
            return true;
    }
    return false;
}

NvccFlag nvcc_flag_read(const char *word) {
    if (is_switch(word))
        return (NvccFlag){NVCC_FLAG_SWITCH, "", word};
    for (size_t i = 0; i < PLAIN_COUNT(open_ended); i++) {
        NvccFlag flag = open_ended[i];
        if (!plain_starts(word, flag.prefix))
            continue;
        flag.value = word + strlen(flag.prefix);
        // An empty value would take the next word for its own, and gcc reads one with @ as a file of options.
        if (*flag.value && *flag.value != '@' && !strpbrk(flag.value, "\r\n"))
            return flag;
    }
    return (NvccFlag){NVCC_FLAG_REFUSED, "", word};
}

bool nvcc_flag_has_path(NvccFlag flag) {
    return flag.kind == NVCC_FLAG_FOLDER || flag.kind == NVCC_FLAG_SYSTEM || flag.kind == NVCC_FLAG_INCLUDE;
}
