// Builds clang's command line for a job, and hands it the built-in headers as files in memory.
#include "lint/front/parse.h"

#include "lint/support/arena.h"
#include "lint/support/embedded.h"
#include "lint/support/error.h"

#include <string.h>

#define BUILTIN_DIR "/cudalint-builtin"
#define EMBEDDED_DIR "lint/front/headers"

static void add_words(GPtrArray *words, Arena *arena, const char *text) {
    char **split = arena_own(arena, g_strsplit(text, " ", -1), (GDestroyNotify)g_strfreev);
    for (char **word = split; *word; word++)
        g_ptr_array_add(words, *word);
}

static GPtrArray *command_line(const LintJob *job, int arch, Arena *arena) {
    GPtrArray *words = arena_list(arena);
    add_words(words, arena,
              "-x cuda --cuda-device-only --cuda-gpu-arch=sm_90 -nocudainc -nocudalib -fgpu-rdc "
              "--cuda-path=" BUILTIN_DIR " --cuda-feature=+ptx80 -Xclang -target-sdk-version=12.0 -std=c++17 "
              "-Xclang -fcuda-allow-variadic-functions -w -ferror-limit=0 -fno-spell-checking "
              "-Wno-c++11-narrowing -U__CUDA_ARCH__ "
              "-resource-dir=" CLANG_RESOURCE_DIR " -include " BUILTIN_DIR "/prelude.h");
    if (arch)
        g_ptr_array_add(words, arena_printf(arena, "-D__CUDA_ARCH__=%d", arch));
    g_ptr_array_extend(words, job->flags, NULL, NULL);
    if (job->cuda_path) {
        g_ptr_array_add(words, arena_printf(arena, "-isystem%s/include", job->cuda_path));
        g_ptr_array_add(words, arena_printf(arena, "-isystem%s/include/cccl", job->cuda_path));
        add_words(words, arena, "-D__CUDALINT_TOOLKIT__ -idirafter" BUILTIN_DIR "/absent");
    } else {
        add_words(words, arena, "-isystem" BUILTIN_DIR "/cuda");
    }
    add_words(words, arena, "-idirafter" BUILTIN_DIR "/torch");
    return words;
}

static GArray *files_in_memory(const LintJob *job, Arena *arena) {
    GArray *files = g_array_new(false, false, sizeof(struct CXUnsavedFile));
    for (const EmbeddedFile *file = embedded_files; file->path; file++) {
        if (!g_str_has_prefix(file->path, EMBEDDED_DIR))
            continue;
        const char *path = arena_printf(arena, BUILTIN_DIR "%s", file->path + strlen(EMBEDDED_DIR));
        g_array_append_vals(files, &(struct CXUnsavedFile){path, file->text, file->size}, 1);
    }
    if (job->unsaved) {
        GHashTableIter buffers;
        gpointer path, bytes;
        g_hash_table_iter_init(&buffers, job->unsaved);
        while (g_hash_table_iter_next(&buffers, &path, &bytes)) {
            const struct CXUnsavedFile file = {path, g_bytes_get_data(bytes, NULL), g_bytes_get_size(bytes)};
            g_array_append_val(files, file);
        }
    }
    return files;
}

CXTranslationUnit parse_job(CXIndex index, const LintJob *job, int arch, GError **error) {
    g_autoptr(Arena) arena = arena_new();
    const GPtrArray *words = command_line(job, arch, arena);
    g_autoptr(GArray) files = files_in_memory(job, arena);
    CXTranslationUnit tu = NULL;
    clang_parseTranslationUnit2(index, job->path, (const char *const *)words->pdata, (int)words->len,
                                (struct CXUnsavedFile *)files->data, files->len,
                                CXTranslationUnit_DetailedPreprocessingRecord | CXTranslationUnit_KeepGoing,
                                &tu);
    if (!tu)
        g_set_error(error, LINT_ERROR, 0, "%s: libclang could not parse it", job->path);
    return tu;
}
