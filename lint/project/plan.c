// Decides which files to lint, and through which file to read each.
//
// Some files are parts: headers, and the .cu files without a `main` that another includes. A part that a
// linted file includes needs no job. Another is read through its nearest includer, or failing that alone.
#include "lint/project/paths.h"
#include "lint/project/unit.h"
#include "lint/support/error.h"

#include <errno.h>
#include <string.h>
#include <unistd.h>

// Bounds on the search for an includer.
enum { MAX_INCLUDER_FOLDERS = 50000, MAX_NESTED_PARTS = 8 };

// A path that was named, or met in a folder.
typedef struct {
    const char *path;
    const char *failure; // why it cannot be linted, or NULL
} Wanted;

typedef struct {
    Project *project;
    Arena *arena;
    GHashTable *unsaved;
    Includes *includes;
    GPtrArray *named_folders; // char *
    GPtrArray *wanted;        // Wanted
    GHashTable *wanted_paths;
    GHashTable *units;   // path -> Unit
    GHashTable *covered; // the paths that the planned jobs take in whole, as a set
} Planner;

static Planner planner_new(Project *project, GHashTable *unsaved, Arena *arena) {
    return (Planner){
        .project = project,
        .arena = arena,
        .unsaved = unsaved,
        .includes = includes_new(project->tree, unsaved, arena),
        .named_folders = arena_list(arena),
        .wanted = arena_list(arena),
        .wanted_paths = arena_table(arena, g_str_hash, g_str_equal),
        .units = arena_table(arena, g_str_hash, g_str_equal),
        .covered = arena_table(arena, g_str_hash, g_str_equal),
    };
}

static char *folder_of(const Planner *planner, const char *path) {
    return arena_own(planner->arena, g_path_get_dirname(path), g_free);
}

// Where nothing marks the tree, it is the folder that the user named, or stands in.
static const char *top_for(const Planner *planner, const char *path) {
    const char *folder = folder_of(planner, path);
    const char *top = project_top(planner->project, folder);
    if (top)
        return top;
    const char *here = planner->project->working_folder;
    if (path_below(path, here) && here[1] && strcmp(here, g_get_home_dir()) != 0)
        return here;
    for (guint i = 0; i < planner->named_folders->len; i++)
        if (path_below(path, planner->named_folders->pdata[i]))
            return planner->named_folders->pdata[i];
    return folder;
}

static const Unit *unit_for(Planner *planner, const char *path) {
    Unit *unit = g_hash_table_lookup(planner->units, path);
    if (!unit) {
        unit = unit_new(planner->project, planner->includes, path, top_for(planner, path), planner->arena);
        g_hash_table_insert(planner->units, (char *)unit->path, unit);
    }
    return unit;
}

static bool may_be_part(Planner *planner, const char *path) {
    return !unit_for(planner, path)->is_in_database &&
           (path_is_header(path) || !includes_outline(planner->includes, path)->has_main);
}

static const Unit *first_includer(Planner *planner, const GPtrArray *candidates, bool sources_only,
                                  const char *part) {
    const Unit *first = NULL;
    for (guint i = 0; i < candidates->len; i++) {
        const char *path = candidates->pdata[i];
        // A test or profiler that includes the program itself gives way to it.
        const bool is_wanted = !first || (g_hash_table_contains(first->reached, path) &&
                                          includes_outline(planner->includes, path)->has_main);
        if (!is_wanted || (sources_only && !path_is_cuda_source(path)) || strcmp(path, part) == 0)
            continue;
        const Unit *unit = unit_for(planner, path);
        // Of two files that include each other, neither is a part of the other.
        const bool is_mutual =
            path_is_cuda_source(part) && g_hash_table_contains(unit_for(planner, part)->reached, path);
        if (!unit->error && g_hash_table_contains(unit->reached, part) && !is_mutual &&
            !project_excludes(planner->project, path))
            first = unit;
    }
    return first;
}

// Looks in the part's folder and then in each parent; for a header, also below them.
static const Unit *nearest_includer(Planner *planner, const char *part) {
    const char *top = unit_for(planner, part)->top;
    g_autofree char *around = g_strdup(part);
    const char *searched = "";
    g_autoptr(GPtrArray) queue = g_ptr_array_new();
    guint next = 0;
    while (path_below(around, top) && path_go_up(around)) {
        char *start = arena_strdup(planner->arena, around);
        for (g_ptr_array_add(queue, start); next < MIN(queue->len, MAX_INCLUDER_FOLDERS); next++) {
            if (strcmp(queue->pdata[next], searched) == 0)
                continue;
            const Listing *listing = tree_list(planner->project->tree, queue->pdata[next]);
            const Unit *includer = first_includer(planner, listing->files, true, part);
            if (includer)
                return includer;
            if (path_is_header(part))
                g_ptr_array_extend(queue, listing->folders, NULL, NULL);
        }
        searched = start;
    }
    return NULL;
}

static const Unit *find_includer(Planner *planner, const char *part) {
    const Build *build = project_build(planner->project, folder_of(planner, part));
    const Unit *includer = NULL;
    if (build && build->database)
        includer = first_includer(planner, database_cuda_files(build->database), false, part);
    return includer ? includer : nearest_includer(planner, part);
}

// The file to parse for `path`: itself, or the outermost of the parts that include it.
static const Unit *reader_of(Planner *planner, const char *path) {
    const Unit *unit = unit_for(planner, path);
    for (int i = 0; i < MAX_NESTED_PARTS && !unit->error && may_be_part(planner, unit->path); i++) {
        const Unit *includer = find_includer(planner, unit->path);
        if (!includer || !g_hash_table_contains(includer->reached, path))
            break;
        unit = includer;
    }
    return unit;
}

static PlannedFile *planned_file_new(const Planner *planner, const char *path) {
    PlannedFile *file = g_new0(PlannedFile, 1);
    file->path = g_strdup(path);
    file->settings = project_scope(planner->project, folder_of(planner, path))->settings;
    file->jobs = g_ptr_array_new_with_free_func((GDestroyNotify)lint_job_free);
    return file;
}

static void add_jobs(const Planner *planner, PlannedFile *file, const Unit *reader) {
    file->error = reader->error ? g_error_copy(reader->error) : NULL;
    file->through_includer = strcmp(reader->path, file->path) != 0;
    for (guint i = 0; !file->error && i < reader->jobs->len; i++) {
        LintJob *job = unit_job(reader, i, file->settings);
        job->unsaved = planner->unsaved ? g_hash_table_ref(planner->unsaved) : NULL;
        g_ptr_array_add(file->jobs, job);
    }
}

void planned_file_free(PlannedFile *file) {
    if (!file)
        return;
    g_free(file->path);
    g_clear_error(&file->error);
    g_ptr_array_unref(file->jobs);
    g_free(file);
}

PlannedFile *project_plan_file(Project *project, const char *path, GHashTable *unsaved) {
    g_autoptr(Arena) arena = arena_new();
    Planner planner = planner_new(project, unsaved, arena);
    g_autofree char *absolute = g_canonicalize_filename(path, project->working_folder);
    PlannedFile *file = planned_file_new(&planner, absolute);
    if (!file->settings || !project_excludes(project, absolute))
        add_jobs(&planner, file, reader_of(&planner, absolute));
    return file;
}

static void want(Planner *planner, const char *path, const char *failure) {
    const Wanted wanted = {arena_strdup(planner->arena, path), failure};
    if (!project_excludes(planner->project, path) &&
        g_hash_table_add(planner->wanted_paths, (char *)wanted.path))
        g_ptr_array_add(planner->wanted, arena_copy(planner->arena, &wanted, sizeof wanted));
}

// Appends the CUDA files below a folder. Returns whether it met any, or a folder that is excluded or
// unreadable.
static bool collect(Planner *planner, const char *folder, GPtrArray *paths) {
    if (project_excludes(planner->project, folder))
        return true;
    const Listing *listing = tree_list(planner->project->tree, folder);
    const guint before = paths->len;
    bool met = listing->failure != 0;
    if (listing->failure)
        want(planner, folder, g_strerror(listing->failure));
    for (guint i = 0; i < listing->files->len; i++) {
        char *path = listing->files->pdata[i];
        if (path_is_cuda_source(path) ||
            (path_is_header(path) && includes_outline(planner->includes, path)->has_launch))
            g_ptr_array_add(paths, path);
    }
    for (guint i = 0; i < listing->folders->len; i++)
        met |= collect(planner, listing->folders->pdata[i], paths);
    return met || paths->len > before;
}

static void want_folder(Planner *planner, char *folder) {
    g_ptr_array_add(planner->named_folders, folder);
    g_autoptr(GPtrArray) paths = g_ptr_array_new();
    const bool met = collect(planner, folder, paths);
    const Build *build = project_build(planner->project, folder);
    const GPtrArray *built = build && build->database ? database_cuda_files(build->database) : NULL;
    for (guint i = 0; built && i < built->len; i++)
        if (path_below(built->pdata[i], folder) && tree_has(planner->project->tree, "/", built->pdata[i]))
            g_ptr_array_add(paths, built->pdata[i]);
    g_ptr_array_sort(paths, path_order);
    for (guint i = 0; i < paths->len; i++)
        want(planner, paths->pdata[i], NULL);
    if (!met && paths->len == 0)
        want(planner, folder, "no CUDA files in this folder");
}

static void want_path(Planner *planner, const char *named) {
    char *path =
        arena_own(planner->arena, g_canonicalize_filename(named, planner->project->working_folder), g_free);
    if (g_file_test(path, G_FILE_TEST_IS_DIR))
        want_folder(planner, path);
    else
        want(planner, path, access(path, R_OK) == 0 ? NULL : g_strerror(errno));
}

static bool want_database(Planner *planner, GError **error) {
    const Build *build = project_build(planner->project, planner->project->working_folder);
    if (build && build->error)
        return lint_fail(error, "%s", build->error->message);
    if (!build || !database_has_entries(build->database))
        return lint_fail(error, "no file is named, and no compile_commands.json was found; try 'cudalint .'");
    const GPtrArray *files = database_cuda_files(build->database);
    for (guint i = 0; i < files->len; i++)
        want_path(planner, files->pdata[i]);
    return files->len > 0 || lint_fail(error, "%s: it compiles no CUDA file; try 'cudalint .'", build->path);
}

// Notes what the wanted files include. Files that include each other do not cover each other.
static void mark_covered(Planner *planner) {
    for (guint i = 0; i < planner->wanted->len; i++) {
        const Wanted *wanted = planner->wanted->pdata[i];
        if (wanted->failure || unit_for(planner, wanted->path)->error)
            continue;
        // A header that is read through an includer shows only its own findings.
        if (path_is_header(wanted->path))
            continue;
        GHashTableIter reached;
        g_hash_table_iter_init(&reached, unit_for(planner, wanted->path)->reached);
        for (void *path; g_hash_table_iter_next(&reached, &path, NULL);)
            if (g_hash_table_contains(planner->wanted_paths, path) &&
                (path_is_header(path) ||
                 !g_hash_table_contains(unit_for(planner, path)->reached, wanted->path)))
                g_hash_table_add(planner->covered, path);
    }
}

// NULL for a file that another's job covers.
static PlannedFile *plan_wanted(Planner *planner, const Wanted *wanted) {
    if (g_hash_table_contains(planner->covered, wanted->path) && may_be_part(planner, wanted->path))
        return NULL;
    PlannedFile *file = planned_file_new(planner, wanted->path);
    if (wanted->failure)
        (void)lint_fail(&file->error, "%s: %s", wanted->path, wanted->failure);
    else
        add_jobs(planner, file, reader_of(planner, wanted->path));
    return file;
}

GPtrArray *project_plan(Project *project, const char *const *paths, GError **error) {
    g_autoptr(Arena) arena = arena_new();
    Planner planner = planner_new(project, NULL, arena);
    if ((!paths || !*paths) && !want_database(&planner, error))
        return NULL;
    for (; paths && *paths; paths++)
        want_path(&planner, *paths);
    mark_covered(&planner);

    GPtrArray *plan = g_ptr_array_new_with_free_func((GDestroyNotify)planned_file_free);
    // A broken config or database fails every file with the same words, which are worth saying once.
    g_autoptr(GHashTable) said = g_hash_table_new(g_str_hash, g_str_equal);
    for (guint i = 0; i < planner.wanted->len; i++) {
        g_autoptr(PlannedFile) file = plan_wanted(&planner, planner.wanted->pdata[i]);
        if (!file || (file->error && g_hash_table_contains(said, file->error->message)))
            continue;
        if (file->error)
            g_hash_table_add(said, file->error->message);
        g_ptr_array_add(plan, g_steal_pointer(&file));
    }
    return plan;
}
