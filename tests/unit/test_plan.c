// Which files are linted, through which includer, and with which include folders.
#include "tests/unit/plans.h"

#define LAUNCH "void f() { k<<<1, 1>>>(); }\n"
#define MAIN "int main() {}\n"

START_TEST(a_folder_gives_its_cuda_files_once_and_in_order) {
    g_autoptr(Scene) scene = project_scene_new();
    for (char **name = WORDS("b.cu", "a/Z.CU", "host.cpp", ".hidden/x.cu", "build/CMakeFiles/id.cu"); *name;
         name++)
        scene_write(scene, *name, "");
    ck_assert_int_eq(symlink("..", "a/loop"), 0);
    ck_assert_str_eq(plain_plan(scene, WORDS(".", "./b.cu")), "[a/Z.CU] [b.cu]");
}
END_TEST

START_TEST(a_bad_path_does_not_stop_the_others) {
    g_autoptr(Scene) scene = project_scene_new();
    scene_write(scene, "a.cu", "");
    scene_write(scene, "docs/a.md", "");
    ck_assert_str_eq(plain_plan(scene, WORDS("gone.cu", "docs", "a.cu")),
                     "!gone.cu: No such file or directory !docs: no CUDA files in this folder [a.cu]");
}
END_TEST

START_TEST(a_broken_config_costs_its_own_folder_and_is_told_once) {
    g_autoptr(Scene) scene = project_scene_new();
    for (char **name = WORDS("bad/a.cu", "bad/b.cu", "good/c.cu"); *name; name++)
        scene_write(scene, *name, "");
    scene_write(scene, ".cudalint.yaml", "\xEF\xBB\xBFtargets: t4");
    scene_write(scene, "bad/.cudalint.yaml", "rule:");
    ck_assert_str_eq(
        plain_plan(scene, WORDS(".")),
        "!bad/.cudalint.yaml:1:1: unknown key 'rule'; did you mean 'rules'? [good/c.cu for 7.5]");
}
END_TEST

START_TEST(excludes_apply_to_named_files_and_nested_projects) {
    g_autoptr(Scene) scene = project_scene_new();
    for (char **name = WORDS("a.cu", "vendor/lib/b.cu", "vendor/lib/.cudalint.yaml"); *name; name++)
        scene_write(scene, *name, "");
    scene_write(scene, ".cudalint.yaml", "excludes: [vendor]");
    ck_assert_str_eq(plain_plan(scene, WORDS(".", "vendor/lib/b.cu", "vendor")), "[a.cu]");
}
END_TEST

START_TEST(options_choose_the_rules) {
    g_autoptr(Scene) scene = project_scene_new();
    scene_write(scene, ".cudalint.yaml", "rules: {partial-warp: off, stuck-loop: on}\nmax-size: 9");
    const ProjectOptions options = {
        .select = WORDS("Partial_Warp,cudalint-wrong-guard"), .ignore = WORDS("wrong-guard"), .strict = true};
    g_autoptr(Project) project = project_new(&options, NULL);
    g_autoptr(PlannedFile) file = project_plan_file(project, "new.cu", NULL);
    const LintJob *job = file->jobs->pdata[0];
    ck_assert_uint_eq(g_hash_table_size(job->rules), 1);
    ck_assert(g_hash_table_contains(job->rules, "partial-warp"));
    ck_assert(settings_shows_edges(file->settings, "partial-warp"));
    ck_assert_int_eq(job->max_size, 9);
    assert_like(plan_text(scene, (ProjectOptions){.ignore = WORDS("tail")}, NULL),
                "*did you mean 'uncovered-tail'?");
}
END_TEST

START_TEST(a_header_is_read_through_its_nearest_includer) {
    g_autoptr(Scene) scene = project_scene_new();
    scene_write(scene, "lib/inc/k.cuh", LAUNCH);
    scene_write(scene, "lib/inc/all.h", "#include \"k.cuh\"\n");
    scene_write(scene, "lib/src/near.cu", "#  include <all.h>\n");
    scene_write(scene, "far.cu", "#include \"lib/inc/k.cuh\"\n");
    scene_write(scene, "lib/not.cu",
                "// #include \"inc/k.cuh\"\n#if 0\n#ifdef A\n#endif\n#include \"inc/k.cuh\"\n#endif\n");
    ck_assert_str_eq(plain_plan(scene, WORDS("lib/inc/k.cuh")),
                     "lib/inc/k.cuh in [lib/src/near.cu -Ilib/inc]");
    ck_assert_str_eq(plain_plan(scene, WORDS("lib/inc/k.cuh", "far.cu")), "[far.cu]");
}
END_TEST

START_TEST(a_header_is_read_through_the_program_and_not_its_wrapper) {
    g_autoptr(Scene) scene = project_scene_new();
    scene_write(scene, "k.cuh", LAUNCH);
    scene_write(scene, "profile.cu", "#define TESTING\n#include \"train.cu\"\nint main() {}\n");
    scene_write(scene, "train.cu", "#include \"k.cuh\"\n#ifndef TESTING\nint main() {}\n#endif\n");
    ck_assert_str_eq(plain_plan(scene, WORDS("k.cuh")), "k.cuh in [train.cu]");
}
END_TEST

START_TEST(a_folder_gives_the_headers_with_launches_that_nothing_includes) {
    g_autoptr(Scene) scene = project_scene_new();
    scene_write(scene, "a.cu", "#include \"used.cuh\"\n");
    scene_write(scene, "used.cuh", LAUNCH);
    scene_write(scene, "alone.cuh", LAUNCH);
    scene_write(scene, "quiet.h", "/* k<<<1, 1>>>() */ const char *s = \"\\\"<<<\";\n");
    ck_assert_str_eq(plain_plan(scene, WORDS(".")), "[a.cu] [alone.cuh]");
}
END_TEST

START_TEST(an_included_cu_file_is_a_part_unless_it_is_a_program) {
    g_autoptr(Scene) scene = project_scene_new();
    scene_write(scene, "app.cu", "#include \"kernel/k.cu\"\n" MAIN);
    scene_write(scene, "kernel/k.cu", LAUNCH);
    scene_write(scene, "test.cu", "#include \"app.cu\"\n");
    ck_assert_str_eq(plain_plan(scene, WORDS(".")), "[app.cu] [test.cu]");
    ck_assert_str_eq(plain_plan(scene, WORDS("kernel/k.cu")), "kernel/k.cu in [app.cu]");
}
END_TEST

START_TEST(files_that_include_each_other_are_both_linted) {
    g_autoptr(Scene) scene = project_scene_new();
    scene_write(scene, "a.cu", "#include \"b.cu\"\n");
    scene_write(scene, "b.cu", "#include \"a.cu\"\n");
    scene_write(scene, "self.cu", "#include \"self.cu\"\n");
    ck_assert_str_eq(plain_plan(scene, WORDS(".")), "[a.cu] [b.cu] [self.cu]");
}
END_TEST

START_TEST(include_folders_are_found_nearest_first) {
    g_autoptr(Scene) scene = project_scene_new();
    scene_write(scene, "one/src/a.cu", "#include \"shared.h\"\n#include \"nowhere.h\"\n");
    scene_write(scene, "one/deep/inc/shared.h", "#include <lib/tile.h>\n");
    scene_write(scene, "another/shared.h", "");
    scene_write(scene, "extern/lib/tile.h", "");
    ck_assert_str_eq(plain_plan(scene, WORDS("one")), "[one/src/a.cu -Ione/deep/inc -Iextern]");
    ck_assert_str_eq(plan_text(scene, (ProjectOptions){.flags = WORDS("-Ianother")}, WORDS("one")),
                     "[one/src/a.cu -Ianother]");
}
END_TEST

START_TEST(a_found_folder_never_hides_a_system_header) {
    g_autoptr(Scene) scene = project_scene_new();
    for (char **name = WORDS("compat/time.h", "compat/mine.h", "mock/cuda_runtime.h", "posix/sys/time.h",
                             "posix/own.h");
         *name; name++)
        scene_write(scene, *name, "");
    scene_write(scene, "a.cu", "#include <time.h>\n#include \"cuda_runtime.h\"\n");
    scene_write(scene, "b.cu", "#include \"mine.h\"\n");
    scene_write(scene, "c.cu", "#include \"mine.h\"\n#include \"time.h\"\n");
    scene_write(scene, "d.cu", "#include <own.h>\n");
    ck_assert_str_eq(plain_plan(scene, WORDS(".")),
                     "[a.cu] [b.cu -iquote compat] [c.cu -idirafter compat] [d.cu -idirafter posix]");
}
END_TEST

START_TEST(an_unsaved_buffer_is_what_counts) {
    g_autoptr(Scene) scene = project_scene_new();
    static const char text[] = "#include \"k.h\"";
    scene_write(scene, "inc/k.h", "");
    g_autoptr(GBytes) buffer = g_bytes_new(text, strlen(text));
    g_autoptr(GHashTable) unsaved = g_hash_table_new(g_str_hash, g_str_equal);
    g_hash_table_insert(unsaved, scene_path(scene, "new.cu"), buffer);
    g_autoptr(Project) project = project_new(&(ProjectOptions){0}, NULL);
    g_autoptr(PlannedFile) file = project_plan_file(project, "new.cu", unsaved);
    const LintJob *job = file->jobs->pdata[0];
    assert_like(job->flags->pdata[0], "-I*/inc");
    ck_assert_ptr_eq(job->unsaved, unsaved);
    ck_assert_str_eq(file->settings->root, scene->folder);
    ck_assert(!project_is_stale(project));
    scene_write(scene, "build/compile_commands.json", "[]");
    ck_assert(project_is_stale(project));
}
END_TEST

void add_tests(TCase *tests) {
    tcase_add_test(tests, a_folder_gives_its_cuda_files_once_and_in_order);
    tcase_add_test(tests, a_bad_path_does_not_stop_the_others);
    tcase_add_test(tests, a_broken_config_costs_its_own_folder_and_is_told_once);
    tcase_add_test(tests, excludes_apply_to_named_files_and_nested_projects);
    tcase_add_test(tests, options_choose_the_rules);
    tcase_add_test(tests, a_header_is_read_through_its_nearest_includer);
    tcase_add_test(tests, a_header_is_read_through_the_program_and_not_its_wrapper);
    tcase_add_test(tests, a_folder_gives_the_headers_with_launches_that_nothing_includes);
    tcase_add_test(tests, an_included_cu_file_is_a_part_unless_it_is_a_program);
    tcase_add_test(tests, files_that_include_each_other_are_both_linted);
    tcase_add_test(tests, include_folders_are_found_nearest_first);
    tcase_add_test(tests, a_found_folder_never_hides_a_system_header);
    tcase_add_test(tests, an_unsaved_buffer_is_what_counts);
}
