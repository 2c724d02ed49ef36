// Files and findings for the fuzz targets.
#include "tests/fuzz/fuzz.h"

#include <glib/gstdio.h>
#include <stdlib.h>

static void remove_folder(void) {
    g_autoptr(GDir) folder = g_dir_open(fuzz_folder(), 0, NULL);
    for (const char *name; folder && (name = g_dir_read_name(folder));) {
        g_autofree char *path = g_build_filename(fuzz_folder(), name, NULL);
        g_remove(path);
    }
    g_rmdir(fuzz_folder());
}

const char *fuzz_folder(void) {
    static char *folder;
    if (!folder) {
        folder = g_dir_make_tmp("cudalint-fuzz-XXXXXX", NULL);
        g_assert_nonnull(folder);
        atexit(remove_folder);
    }
    return folder;
}

char *fuzz_write(const char *name, const void *bytes, size_t size) {
    char *path = g_build_filename(fuzz_folder(), name, NULL);
    g_remove(path); // truncating would wait for the disk
    if (!g_file_set_contents_full(path, bytes, (gssize)size, G_FILE_SET_CONTENTS_NONE, 0600, NULL))
        abort();
    return path;
}

Finding *fuzz_add_finding(Report *report, const char *file) {
    Finding *finding = report_add_finding(report);
    finding->rule = g_strdup("missing-guard");
    finding->message = g_strdup("surplus threads write past the end");
    finding->kernel = g_strdup("scale<float>");
    finding->place = (Place){g_strdup(file), 2, 5, 2, 11};
    const Related launch = {{g_strdup(file), 1, 3, 1, 9}, g_strdup("launched here")};
    g_array_append_val(finding->related, launch);
    const Edit guard = {{g_strdup(file), 2, 1, 2, 1}, g_strdup("if (i >= n) return;\n")};
    g_array_append_val(finding->edits, guard);
    return finding;
}
