// .cudalint.yaml: each key, and what is said of a wrong one.
#include "lint/project/config.h"
#include "tests/unit/scene.h"

static Settings *parse(const Scene *scene, const char *text, GError **error) {
    return config_parse("/p/.cudalint.yaml", text, strlen(text), scene->devices, error);
}

static const char version_1[] = "version: 1\r\n"
                                "targets: [sm_90a, GTX 295, 8.6]\r\n"
                                "rules:\r\n"
                                "  Partial-Warp: ON\r\n"
                                "  uncovered-tail: off\r\n"
                                "  missing-guard: error\r\n"
                                "strict: [index-overflow]\r\n"
                                "max-size: 4_000_000\r\n"
                                "excludes: [third_party]\r\n"
                                "flags: [-I include, \"-DNAME='a b'\"]\r\n"
                                "assumptions:\r\n"
                                "  - batch <= 4096\r\n"
                                "  - 1 < x.size(0) < 65536\r\n"
                                "  - batch % 4 == 0\r\n"
                                "  - batch % 6 == 0\r\n"
                                "  - 8 >= p->n\r\n"
                                "baseline: ci/accepted.json\r\n";

static void assert_assumes(const Settings *settings, guint index, const char *input, int64_t min, int64_t max,
                           int64_t multiple) {
    const Assumption *assumption = &g_array_index(settings->assumptions, Assumption, index);
    ck_assert_str_eq(assumption->input, input);
    ck_assert_int_eq(assumption->min, min);
    ck_assert_int_eq(assumption->max, max);
    ck_assert_int_eq(assumption->multiple_of, multiple);
}

START_TEST(a_version_1_config_is_read) {
    g_autoptr(Scene) scene = scene_new();
    g_autoptr(Settings) settings = parse(scene, version_1, NULL);
    ck_assert_str_eq(scene_targets(scene, settings->targets), "9.0a 1.3 8.6");
    ck_assert(g_hash_table_contains(settings->rules, "partial-warp"));
    ck_assert(g_hash_table_contains(settings->rules, "wrong-guard"));
    ck_assert(!g_hash_table_contains(settings->rules, "uncovered-tail"));
    ck_assert_int_eq(settings_severity(settings, "missing-guard", SEVERITY_WARNING), SEVERITY_ERROR);
    ck_assert_int_eq(settings_severity(settings, "wrong-guard", SEVERITY_WARNING), SEVERITY_WARNING);
    ck_assert(settings_shows_edges(settings, "index-overflow"));
    ck_assert(!settings_shows_edges(settings, "missing-guard"));
    ck_assert_int_eq(settings->max_size, 4000000);
    ck_assert_uint_eq(settings->flags->len, 3);
    ck_assert_str_eq(settings->flags->pdata[2], "-DNAME=a b");
    ck_assert_str_eq(settings->baseline, "/p/ci/accepted.json");
    ck_assert_uint_eq(settings->assumptions->len, 3);
    assert_assumes(settings, 0, "batch", INT64_MIN, 4096, 12);
    assert_assumes(settings, 1, "x.size(0)", 2, 65535, 1);
    assert_assumes(settings, 2, "p->n", INT64_MIN, 8, 1);
}
END_TEST

static const char *const blank_configs[] = {"", "# nothing yet\n", "---\n",
                                            "targets:\nrules:\nstrict: false\n"};

START_TEST(a_blank_config_gives_the_defaults) {
    g_autoptr(Scene) scene = scene_new();
    g_autoptr(Settings) settings = parse(scene, blank_configs[_i], NULL);
    ck_assert_uint_eq(g_hash_table_size(settings->rules), g_hash_table_size(scene->settings->rules));
    ck_assert_uint_eq(g_hash_table_size(settings->strict), 0);
}
END_TEST

static const char *const bad_configs[][2] = {
    {"version: 1\ntarget: h100\n", "2:1: unknown key 'target'; did you mean 'targets'?"},
    {"rules:\n  wrong-guard: on\n  mising-gaurd: off\n",
     "3:3: unknown rule 'mising-gaurd'; did you mean 'missing-guard'?"},
    {"rules: {wrong-guard: loud}", "1:9: 'wrong-guard' must be on, off, warning or error, not 'loud'"},
    {"rules: [wrong-guard]", "1:8: 'rules' must have lines*"},
    {"strict: [overflow]", "1:10: *did you mean 'index-overflow'?"},
    {"targets:\n- h100\n- h101\n", "3:3: unknown GPU 'h101'*"},
    {"novel: 1\nversion: 2\n", "2:10: version 2 needs a newer cudalint*"},
    {"max-size: 0", "1:11: 'max-size' must be*"},
    {"max-size: [1]", "1:11: 'max-size' takes one value"},
    {"strict: on\nstrict: off", "2:1: 'strict' is given twice"},
    {"assumptions: [n is small]", "1:15: 'n is small' is not an assumption*"},
    {"assumptions: [n]", "1:15: 'n' is not an assumption*"},
    {"assumptions: [0 < n < 8, n % 16 == 0]", "1:26: *leaves no value for 'n'"},
    {"flags: -DA='x", "1:8: a quote*"},
    {"targets: [h100\n", "2:1: not YAML*"},
    {"strict: on\n# caf\xe9\n", "2:*: not YAML*UTF-8*"},
    {"- h100", "1:1: a config has lines*"},
    {"flags: [[[[[[[[[[[[", "1:*: nested more than*"},
    {"flags: &a [*a]", "1:8: 'flags' takes a list of plain values"},
    {"strict: on\n---\nstrict: off", "2:1: a config is one YAML document*"},
};

START_TEST(a_bad_config_is_refused_with_its_line) {
    g_autoptr(Scene) scene = scene_new();
    g_autoptr(GError) error = NULL;
    ck_assert_ptr_null(parse(scene, bad_configs[_i][0], &error));
    assert_like(error->message, arena_printf(scene->arena, "/p/.cudalint.yaml:%s", bad_configs[_i][1]));
}
END_TEST

static const struct {
    const char *pattern, *path;
    bool excludes;
} patterns[] = {
    {"vendor", "/p/src/vendor/a.cu", true},  {"vendor/", "/p/src/vendor/a.cu", true},
    {"vendor", "/p/vendored/a.cu", false},   {"/vendor", "/p/src/vendor/a.cu", false},
    {"./vendor", "/p/vendor/a.cu", true},    {"*_gen.cu", "/p/src/a_gen.cu", true},
    {"src/*.cu", "/p/src/deep/a.cu", false}, {"src/**/*.cu", "/p/src/deep/er/a.cu", true},
    {"src/**/*.cu", "/p/src/a.cu", true},    {"**/old/*.cu", "/p/old/old/a.cu", true},
    {"src\\old", "/p/src/old/a.cu", true},   {"p", "/p/a.cu", false},
    {"*.cu", "/elsewhere/a.cu", false},
};

START_TEST(excludes_match_as_in_gitignore) {
    g_autoptr(Scene) scene = scene_new();
    g_autoptr(Settings) settings =
        parse(scene, arena_printf(scene->arena, "excludes: '%s'", patterns[_i].pattern), NULL);
    ck_assert_int_eq(settings_excludes(settings, patterns[_i].path), patterns[_i].excludes);
}
END_TEST

void add_tests(TCase *tests) {
    tcase_add_test(tests, a_version_1_config_is_read);
    tcase_add_loop_test(tests, a_blank_config_gives_the_defaults, 0, G_N_ELEMENTS(blank_configs));
    tcase_add_loop_test(tests, a_bad_config_is_refused_with_its_line, 0, G_N_ELEMENTS(bad_configs));
    tcase_add_loop_test(tests, excludes_match_as_in_gitignore, 0, G_N_ELEMENTS(patterns));
}
