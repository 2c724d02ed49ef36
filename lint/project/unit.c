// Makes a job from three layers of flags: the database's, the config's and the options', each beating the
// last.
#include "lint/project/unit.h"

#include "lint/project/paths.h"
#include "lint/project/toolkit.h"
#include "lint/support/error.h"

#include <string.h>

enum { LAYERS = 3 };

typedef struct {
    Project *project;
    Includes *includes;
    Arena *arena;
    Unit *unit;
    const Flags *layers[LAYERS]; // the strongest first
} Maker;

static bool choose_targets(const Maker *maker, const Settings *settings, LintJob *job, GError **error) {
    const DeviceDb *devices = maker->project->devices;
    g_array_append_vals(job->targets, settings->targets->data, settings->targets->len);
    for (int i = 0; i < LAYERS && job->targets->len == 0 && !maker->project->targets; i++) {
        const GPtrArray *names = maker->layers[i]->targets;
        for (guint j = 0; j < names->len; j++) {
            if (!device_db_resolve(devices, names->pdata[j], job->targets, error)) {
                g_prefix_error(error, "%s: in its compiler flags, which --arch overrides: ", job->path);
                return false;
            }
        }
    }
    job->default_targets = job->targets->len == 0;
    if (job->default_targets)
        device_db_default_targets(devices, job->targets);
    return true;
}

static char *choose_toolkit(const Maker *maker) {
    char *toolkit = NULL;
    for (int i = 0; i < LAYERS && !toolkit && !maker->project->toolkit_is_chosen; i++)
        toolkit = toolkit_at(maker->layers[i]->cuda_path, maker->project->tree);
    return toolkit ? toolkit : g_strdup(maker->project->toolkit);
}

// A build's own -I for the toolkit must not override --cuda-path. Returns NULL to drop the folder.
static const char *option_for(const Maker *maker, const IncludeFolder *entry, const LintJob *job) {
    if (!toolkit_has_include_folder(entry->folder, maker->project->tree))
        return entry->option;
    return job->cuda_path ? "-idirafter" : NULL;
}

static void add_include_folders(const Maker *maker, LintJob *job) {
    g_autoptr(GPtrArray) folders = g_ptr_array_new();
    for (int i = 0; i < LAYERS; i++) {
        for (guint j = 0; j < maker->layers[i]->folders->len; j++) {
            const IncludeFolder *given = maker->layers[i]->folders->pdata[j];
            const IncludeFolder entry = {option_for(maker, given, job), given->folder};
            if (entry.option)
                g_ptr_array_add(folders, arena_copy(maker->arena, &entry, sizeof entry));
        }
    }
    g_autoptr(GHashTable) reached = g_hash_table_new(g_str_hash, g_str_equal);
    const IncludeSearch search = {maker->unit->top, job->cuda_path, folders, !maker->unit->is_in_database};
    includes_follow(maker->includes, maker->unit->path, &search, reached);
    GHashTableIter each;
    g_hash_table_iter_init(&each, reached);
    for (void *path; g_hash_table_iter_next(&each, &path, NULL);)
        g_hash_table_add(maker->unit->reached, path);

    for (guint i = 0; i < folders->len; i++) {
        const IncludeFolder *entry = folders->pdata[i];
        const bool joins = strcmp(entry->option, "-I") == 0;
        if (!joins)
            g_ptr_array_add(job->flags, g_strdup(entry->option));
        g_ptr_array_add(job->flags, g_strconcat(joins ? "-I" : "", entry->folder, NULL));
    }
}

static void append_copies(GPtrArray *words, const GPtrArray *more) {
    for (guint i = 0; i < more->len; i++)
        g_ptr_array_add(words, g_strdup(more->pdata[i]));
}

static LintJob *make_job(const Maker *maker, const Settings *settings, GError **error) {
    g_autoptr(LintJob) job = lint_job_new(maker->unit->path);
    if (!choose_targets(maker, settings, job, error))
        return NULL;
    job->cuda_path = choose_toolkit(maker);
    job->cache_dir = g_strdup(maker->project->cache_dir);
    add_include_folders(maker, job);
    for (int i = LAYERS; i-- > 0;) {
        append_copies(job->flags, maker->layers[i]->words);
        append_copies(job->codegen_flags, maker->layers[i]->codegen);
    }
    return g_steal_pointer(&job);
}

static bool are_same_words(const GPtrArray *left, const GPtrArray *right) {
    bool same = left->len == right->len;
    for (guint i = 0; same && i < left->len; i++)
        same = strcmp(left->pdata[i], right->pdata[i]) == 0;
    return same;
}

static bool is_same_job(const LintJob *left, const LintJob *right) {
    bool same = are_same_words(left->flags, right->flags) &&
                are_same_words(left->codegen_flags, right->codegen_flags) &&
                g_strcmp0(left->cuda_path, right->cuda_path) == 0 &&
                left->targets->len == right->targets->len;
    for (guint i = 0; same && i < left->targets->len; i++) {
        const Target *first = &g_array_index(left->targets, Target, i);
        const Target *second = &g_array_index(right->targets, Target, i);
        same = first->device == second->device && first->arch_specific == second->arch_specific;
    }
    return same;
}

static bool add_jobs(Maker *maker, GError **error) {
    Unit *unit = maker->unit;
    g_autofree char *folder = g_path_get_dirname(unit->path);
    const Scope *scope = project_scope(maker->project, folder);
    const Build *build = project_build(maker->project, folder);
    if (scope->error || (build && build->error))
        return lint_fail(error, "%s", (scope->error ? scope->error : build->error)->message);
    g_autoptr(GPtrArray) entries = g_ptr_array_new();
    if (build && !database_flags(build->database, unit->path, entries, error))
        return false;
    unit->is_in_database = build && entries->len > 0 && database_has_entries(build->database);
    if (entries->len == 0)
        g_ptr_array_add(entries, flags_new(maker->arena));

    maker->layers[0] = maker->project->flags;
    maker->layers[1] = scope->flags;
    for (guint i = 0; i < entries->len; i++) {
        maker->layers[2] = entries->pdata[i];
        LintJob *job = make_job(maker, scope->settings, error);
        if (!job)
            return false;
        arena_own(maker->arena, job, (GDestroyNotify)lint_job_free);
        bool is_new = true;
        for (guint j = 0; is_new && j < unit->jobs->len; j++)
            is_new = !is_same_job(unit->jobs->pdata[j], job);
        if (is_new)
            g_ptr_array_add(unit->jobs, job);
    }
    return true;
}

Unit *unit_new(Project *project, Includes *includes, const char *path, const char *top, Arena *arena) {
    Unit *unit = ARENA_NEW(arena, Unit);
    unit->path = arena_strdup(arena, path);
    unit->top = top;
    unit->jobs = arena_list(arena);
    unit->reached = arena_table(arena, g_str_hash, g_str_equal);
    Maker maker = {project, includes, arena, unit, {NULL}};
    if (!add_jobs(&maker, &unit->error))
        arena_own(arena, unit->error, (GDestroyNotify)g_error_free);
    return unit;
}

LintJob *unit_job(const Unit *unit, guint index, const Settings *settings) {
    const LintJob *model = unit->jobs->pdata[index];
    LintJob *job = lint_job_new(model->path);
    append_copies(job->flags, model->flags);
    append_copies(job->codegen_flags, model->codegen_flags);
    job->cuda_path = g_strdup(model->cuda_path);
    job->cache_dir = g_strdup(model->cache_dir);
    g_array_append_vals(job->targets, model->targets->data, model->targets->len);
    job->default_targets = model->default_targets;
    job->max_size = settings->max_size;
    g_hash_table_unref(job->rules);
    job->rules = g_hash_table_ref(settings->rules);
    g_array_unref(job->assumptions);
    job->assumptions = g_array_ref(settings->assumptions);
    return job;
}
