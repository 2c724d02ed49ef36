// Prints the IR of a file: dump-ir FILE [COMPILER FLAG]...
// CUDA_PATH names a toolkit, and CUDALINT_CACHE a folder for precompiled headers.
#include "lint/front/front.h"
#include "lint/ir/dump.h"

#include <stdio.h>

int main(int argc, char **argv) {
    if (argc < 2) {
        fputs("usage: dump-ir FILE [COMPILER FLAG]...\n", stderr);
        return 2;
    }
    g_autoptr(LintJob) job = lint_job_new(argv[1]);
    job->cuda_path = g_strdup(g_getenv("CUDA_PATH"));
    job->cache_dir = g_strdup(g_getenv("CUDALINT_CACHE"));
    for (int i = 2; i < argc; i++)
        g_ptr_array_add(job->flags, g_strdup(argv[i]));
    g_autoptr(Arena) arena = arena_new();
    const DeviceDb *devices = arena_own(arena, device_db_new(), (GDestroyNotify)device_db_free);
    device_db_resolve(devices, "sm_90", job->targets, NULL);

    g_autoptr(Front) front = front_new();
    g_autoptr(Report) report = report_new();
    g_autoptr(GError) error = NULL;
    const IrProgram *program = front_read(front, job, arena, report, &error);
    if (!program) {
        fprintf(stderr, "%s\n", error->message);
        return 2;
    }
    g_autofree char *text = ir_dump_unit(program->host);
    fputs(text, stdout);
    return 0;
}
