// Stands in for libFuzzer in an ordinary build: gives the target each file of a folder.
#include "tests/fuzz/fuzz.h"

#include <stdio.h>

int main(int argc, char **argv) {
    g_autoptr(GDir) folder = argc == 2 ? g_dir_open(argv[1], 0, NULL) : NULL;
    int count = 0;
    for (const char *name; folder && (name = g_dir_read_name(folder)); count++) {
        g_autofree char *path = g_build_filename(argv[1], name, NULL);
        g_autofree char *bytes = NULL;
        gsize size = 0;
        if (!g_file_get_contents(path, &bytes, &size, NULL))
            return 1;
        fprintf(stderr, "%s\n", name);
        // Without the closing NUL, so that a sanitizer sees a read past the end.
        g_autofree uint8_t *exact = g_memdup2(bytes, MAX(size, 1));
        LLVMFuzzerTestOneInput(exact, size);
    }
    return count == 0;
}
