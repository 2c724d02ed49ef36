// For suites that build reports by hand: a scratch folder, jobs, and findings in them.
#pragma once

#include "lint/report/results.h"
#include "lint/support/arena.h"
#include "rules/registry.h"
#include "tests/unit/suite.h"

#include <ftw.h>
#include <stdio.h>
#include <string.h>

typedef struct {
    Arena *arena;
    char *folder;
    Settings *settings;
    DeviceDb *devices;
} Scene;

static inline Scene *scene_new(void) {
    Arena *arena = arena_new();
    Scene *scene = ARENA_NEW(arena, Scene);
    g_autofree char *folder = g_dir_make_tmp("cudalint-test-XXXXXX", NULL);
    scene->arena = arena;
    scene->folder = arena_own(arena, realpath(folder, NULL), free);
    scene->settings = arena_own(arena, settings_new(scene->folder), (GDestroyNotify)settings_free);
    scene->devices = arena_own(arena, device_db_new(), (GDestroyNotify)device_db_free);
    return scene;
}

static inline int scene_remove(const char *path, const struct stat *status, int type, struct FTW *walk) {
    (void)status, (void)type, (void)walk;
    return remove(path);
}

static inline void scene_free(Scene *scene) {
    nftw(scene->folder, scene_remove, 8, FTW_DEPTH | FTW_PHYS);
    arena_free(scene->arena);
}

G_DEFINE_AUTOPTR_CLEANUP_FUNC(Scene, scene_free)

static inline char *scene_path(const Scene *scene, const char *name) {
    return arena_own(scene->arena, g_canonicalize_filename(name, scene->folder), g_free);
}

static inline char *scene_write(const Scene *scene, const char *name, const char *text) {
    char *path = scene_path(scene, name);
    g_autofree char *folder = g_path_get_dirname(path);
    g_mkdir_with_parents(folder, 0700);
    FILE *file = fopen(path, "w");
    ck_assert(file && fputs(text, file) >= 0 && fclose(file) == 0);
    return path;
}

// With the default rules and targets.
static inline LintJob *scene_job(const Scene *scene, const char *name) {
    LintJob *job =
        arena_own(scene->arena, lint_job_new(scene_path(scene, name)), (GDestroyNotify)lint_job_free);
    for (const RuleInfo *rule = rule_registry; rule->id; rule++)
        if (rule->on_by_default)
            g_hash_table_add(job->rules, (void *)rule->id);
    device_db_default_targets(scene->devices, job->targets);
    return job;
}

static inline PlannedFile *scene_plan(const Scene *scene, const char *name, LintJob *job) {
    PlannedFile *file = ARENA_NEW(scene->arena, PlannedFile);
    file->path = scene_path(scene, name);
    file->settings = scene->settings;
    file->jobs = arena_list(scene->arena);
    file->through_includer = strcmp(file->path, job->path) != 0;
    g_ptr_array_add(file->jobs, job);
    return file;
}

// The results read each file once, so write the files first.
static inline Results *scene_results(const Scene *scene) {
    Sources *sources = arena_own(scene->arena, sources_new(NULL), (GDestroyNotify)sources_free);
    return arena_own(scene->arena, results_new(sources), (GDestroyNotify)results_free);
}

// Adds the report of a new job for that file.
static inline void scene_add(const Scene *scene, Results *results, const char *name, Report *report) {
    LintJob *job = scene_job(scene, name);
    results_add(results, scene_plan(scene, name, job), job, report);
}

// The first four bytes of a line.
static inline Place scene_place(const Scene *scene, const char *name, int line) {
    return (Place){g_strdup(scene_path(scene, name)), line, 1, line, 5};
}

static inline Finding *add_finding(Report *report, const char *rule, Place place) {
    Finding *finding = report_add_finding(report);
    finding->rule = g_strdup(rule);
    finding->message = g_strdup("a fault");
    finding->place = place;
    return finding;
}

static inline void add_related(Finding *finding, Place place) {
    g_array_append_vals(finding->related, &(Related){place, g_strdup("launched here")}, 1);
}

static inline void add_edit(Finding *finding, Place place, const char *text) {
    g_array_append_vals(finding->edits, &(Edit){place, g_strdup(text)}, 1);
}

static inline LaunchEntry *add_launch(Report *report, const char *kernel, Place place, LaunchStatus status) {
    LaunchEntry *launch = report_add_launch(report);
    launch->kernel = g_strdup(kernel);
    launch->place = place;
    launch->status = status;
    return launch;
}

// As "file:line:rule", joined by spaces.
static inline const char *list_findings(const Scene *scene, const Report *report) {
    g_autoptr(GString) list = g_string_new(NULL);
    for (unsigned i = 0; i < report->findings->len; i++) {
        const Finding *finding = report->findings->pdata[i];
        g_string_append_printf(list, "%s%s:%d:%s", i ? " " : "", strrchr(finding->place.file, '/') + 1,
                               finding->place.line, finding->rule);
    }
    return arena_strdup(scene->arena, list->str);
}

// As "9.0a 8.6".
static inline char *scene_targets(const Scene *scene, const GArray *targets) {
    char *text = arena_strdup(scene->arena, "");
    for (guint i = 0; i < targets->len; i++) {
        const Target *target = &g_array_index(targets, Target, i);
        text = arena_printf(scene->arena, "%s%s%s%s", text, i ? " " : "", target->device->name,
                            target->arch_specific ? "a" : "");
    }
    return text;
}

// In the pattern, `*` stands for any text.
static inline void assert_like(const char *text, const char *pattern) {
    ck_assert_msg(g_pattern_match_simple(pattern, text), "\"%s\" is not like \"%s\"", text, pattern);
}
