// For the suites on planning: a project in a scratch folder, and its plan as one line of text.
#pragma once

#include "lint/project/project.h"
#include "tests/unit/scene.h"

#include <unistd.h>

#define WORDS(...) ((char **)(const char *[]){__VA_ARGS__, NULL})

// A repository, which becomes the working folder.
static inline Scene *project_scene_new(void) {
    Scene *scene = scene_new();
    scene_write(scene, ".git/HEAD", "");
    ck_assert_int_eq(chdir(scene->folder), 0);
    return scene;
}

static inline void describe_job(const Scene *scene, const LintJob *job, GString *text) {
    g_string_append_printf(text, "[%s", job->path);
    for (guint i = 0; i < job->flags->len; i++)
        g_string_append_printf(text, " %s", (char *)job->flags->pdata[i]);
    for (guint i = 0; i < job->codegen_flags->len; i++)
        g_string_append_printf(text, " nvcc:%s", (char *)job->codegen_flags->pdata[i]);
    if (!job->default_targets)
        g_string_append_printf(text, " for %s", scene_targets(scene, job->targets));
    g_string_append_c(text, ']');
}

// Jobs as "[a.cu -DX for 9.0]", a header as "h.cuh in [a.cu]", errors as "!message". Paths are from the
// scene.
static inline char *plan_text(const Scene *scene, ProjectOptions options, char **paths) {
    options.cuda_path = options.cuda_path ? options.cuda_path : (char *)"none";
    g_autoptr(GError) error = NULL;
    g_autoptr(Project) project = project_new(&options, &error);
    g_autoptr(GPtrArray) plan = project ? project_plan(project, (const char *const *)paths, &error) : NULL;
    g_autoptr(GString) text = g_string_new(plan ? "" : error->message);
    for (guint i = 0; plan && i < plan->len; i++) {
        const PlannedFile *file = plan->pdata[i];
        g_string_append(text, i ? " " : "");
        if (file->error)
            g_string_append_printf(text, "!%s", file->error->message);
        if (file->through_includer)
            g_string_append_printf(text, "%s in ", file->path);
        for (guint j = 0; j < file->jobs->len; j++)
            describe_job(scene, file->jobs->pdata[j], text);
    }
    g_string_replace(text, arena_printf(scene->arena, "%s/", scene->folder), "", 0);
    return arena_strdup(scene->arena, text->str);
}

static inline char *plain_plan(const Scene *scene, char **paths) {
    return plan_text(scene, (ProjectOptions){0}, paths);
}
