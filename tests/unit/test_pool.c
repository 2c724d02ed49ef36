// Workers that crash, hang or grow, with an analysis that does as its file's name says.
#include "lint/cli/pool.h"
#include "lint/support/error.h"
#include "tests/unit/scene.h"

#include <errno.h>
#include <signal.h>
#include <sys/wait.h>
#include <unistd.h>

enum { MIB = 1 << 20, MEMORY_LIMIT = 500 };

static int descend(int depth) {
    volatile char frame[MIB / 8];
    frame[0] = 1;
    return depth ? descend(depth - 1) + frame[0] : 0;
}

static Report *misbehave(Front *front, const LintJob *job, GError **error) {
    (void)front;
    const char *name = strrchr(job->path, '/') + 1;
    if (strcmp(name, "refuse") == 0) {
        (void)lint_fail(error, "caf\xe9: refused");
        return NULL;
    }
    if (strcmp(name, "crash") == 0)
        raise(SIGKILL);
    if (strcmp(name, "deep") == 0)
        descend(8 * 100);
    if (strcmp(name, "interrupt") == 0) {
        g_autofree char *litter = g_build_filename(g_getenv("TMPDIR"), "litter", NULL);
        g_file_set_contents(litter, "", 0, NULL);
        kill(getppid(), SIGINT);
    }
    g_autoptr(GPtrArray) hoard = g_ptr_array_new_with_free_func(g_free);
    while (strcmp(name, "grow") == 0 && hoard->len <= MEMORY_LIMIT)
        g_ptr_array_add(hoard, g_strnfill(MIB, 'x'));
    while (strcmp(name, "hang") == 0 || strcmp(name, "interrupt") == 0 || hoard->len)
        pause();
    Report *report = report_new();
    g_ptr_array_add(report->files_read, g_strdup(job->path));
    return report;
}

static void run_named(const Scene *scene, const char *const *names, Work *works, int workers,
                      int time_limit) {
    GPtrArray *list = arena_list(scene->arena);
    for (int i = 0; names[i]; i++) {
        works[i] = (Work){.job = scene_job(scene, names[i])};
        g_ptr_array_add(list, &works[i]);
    }
    pool_run(&(PoolSetup){workers, time_limit, MEMORY_LIMIT, misbehave, NULL, NULL}, list);
}

static const struct {
    const char *name, *failure;
    int time_limit;
} faults[] = {
    {"crash", "/crash: not linted: the analysis crashed (Killed)", 100},
    {"hang", "/hang: not linted: over the time limit of 3 s (--time-limit)", 3},
    {"grow", "/grow: not linted: over the memory limit of 500 MiB (--memory-limit)", 100},
    {"refuse", "caf\xe9: refused", 100},
};

START_TEST(a_fault_costs_one_job) {
    g_autoptr(Scene) scene = scene_new();
    Work works[3];
    run_named(scene, (const char *[]){"before", faults[_i].name, "after", NULL}, works, 1 + _i % 2,
              faults[_i].time_limit);
    ck_assert_ptr_null(works[1].report);
    ck_assert_msg(g_str_has_suffix(works[1].failure, faults[_i].failure), "%s", works[1].failure);
    g_free(works[1].failure);
    for (int i = 0; i < 3; i += 2) {
        ck_assert_str_eq(works[i].report->files_read->pdata[0], works[i].job->path);
        report_free(works[i].report);
    }
    ck_assert(waitpid(-1, NULL, WNOHANG) < 0 && errno == ECHILD);
}
END_TEST

START_TEST(the_analysis_may_recurse_through_100_mib) {
    g_autoptr(Scene) scene = scene_new();
    Work work;
    run_named(scene, (const char *[]){"deep", NULL}, &work, 1, 100);
    ck_assert_pstr_eq(work.failure, NULL);
    report_free(work.report);
}
END_TEST

START_TEST(an_interrupt_leaves_no_worker_and_no_file) {
    g_autoptr(Scene) scene = scene_new();
    int lifeline[2]; // every descendant holds its writing end
    ck_assert_int_eq(pipe(lifeline), 0);
    const pid_t pid = fork();
    if (pid == 0) {
        signal(SIGINT, SIG_DFL);
        g_setenv("TMPDIR", scene->folder, true);
        Work works[2];
        run_named(scene, (const char *[]){"hang", "interrupt", NULL}, works, 2, 100);
        _exit(0);
    }
    close(lifeline[1]);
    int status = 0;
    waitpid(pid, &status, 0);
    ck_assert(WIFSIGNALED(status) && WTERMSIG(status) == SIGINT);
    ck_assert_int_eq(read(lifeline[0], &status, 1), 0);
    g_autoptr(GDir) folder = g_dir_open(scene->folder, 0, NULL);
    ck_assert_pstr_eq(g_dir_read_name(folder), NULL);
}
END_TEST

void add_tests(TCase *tests) {
    tcase_add_loop_test(tests, a_fault_costs_one_job, 0, G_N_ELEMENTS(faults));
    tcase_add_test(tests, the_analysis_may_recurse_through_100_mib);
    tcase_add_test(tests, an_interrupt_leaves_no_worker_and_no_file);
}
