// Symbols, flags, child processes and register counts: what cudalint and cudalint-run share.
#include "lint/project/job_nvcc.h"
#include "lint/project/registers.h"
#include "lint/toolkit/flags.h"
#include "lint/toolkit/nvcc.h"
#include "lint/toolkit/symbol.h"
#include "tests/unit/suite.h"

#include <glib/gstdio.h>

// Each row is one kernel, as clang 19 and nvcc 13.0 mangle it.
static const char *const spellings[][2] = {
    {"cee", "cee"},
    {"_ZL2stPf", "_Z2stPf"},
    {"_Z17__device_stub__stPf", "_Z2stPf"},
    {"_ZN1aL2stEPfi", "__nv_static_20__34df7166_4_m_cu_cee__ZN1a2stEPfi"},
    {"_ZN12_GLOBAL__N_15anon2ENS_1SE", "_ZN31_GLOBAL__N__34df7166_4_m_cu_cee5anon2ENS_1SE"},
    {"_ZN12_GLOBAL__N_14anonIiEEvPT_", "_ZN31_GLOBAL__N__34df7166_4_m_cu_cee4anonIiEEvPT_"},
    {"_Z4eachIZL2sgPiEUlvE_EvT_", "_Z4eachIZN29_INTERNAL_34df7166_4_m_cu_cee2sgEPiEUlvE_EvT_"},
};

START_TEST(both_spellings_give_one_signature) {
    PLAIN_FREE char *from_clang = symbol_signature(spellings[_i][0]);
    PLAIN_FREE char *from_nvcc = symbol_signature(spellings[_i][1]);
    ck_assert_str_eq(from_clang, from_nvcc);
}

static const char *const names[][2] = {
    {"cee", "cee"},
    {"a::st(float*, int)", "a::st"},
    {"(anonymous namespace)::f(void (*)(int))", "(anonymous namespace)::f"},
    {"void each<g(int*, float*)::{lambda()#2}, 3>(int)", "each<g(int*, float*)::{lambda()#2}, 3>"},
};

START_TEST(name_leaves_out_return_type_and_parameters) {
    PLAIN_FREE char *name = symbol_name(names[_i][0]);
    ck_assert_str_eq(name, names[_i][1]);
}

START_TEST(usage_is_read_from_ptxas_and_nvlink) {
    Build build = {0};
    build_read_usage(&build, "ptxas info    : Compiling entry function '_Z1fPf' for 'sm_90'\n"
                             "ptxas info    : Function properties for _Z1fPf\n"
                             "ptxas info    : Used 18 registers, used 0 barriers\n"
                             "nvlink info    : Function properties for '_Z1fPd':\n"
                             "nvlink info    : used 96 registers, used 0 barriers, 0 stack\n");
    ck_assert_int_eq(build_find_kernel(&build, "_ZL1fPf")->registers, 18);
    ck_assert_int_eq(build_find_kernel(&build, "_Z1fPd")->registers, 96);
    ck_assert_ptr_null(build_find_kernel(&build, "_Z1fPi"));
    ck_assert_ptr_null(build_find_kernel(&build, "_Z1gPf"));
    build_clear(&build);
}

static const char *const refused_flags[] = {
    "-ccbin=/bin/sh", "-Xcompiler=-fplugin=x", "--options-file=x", "-o=x", "--run", "x.cu", "-D", "-I@x",
    "-DA=1\n-B",      "-std=c++17;id",         "-maxrregcount=",   "",
};

START_TEST(flags_off_the_list_are_refused) {
    ck_assert_int_eq(nvcc_flag_read(refused_flags[_i]).kind, NVCC_FLAG_REFUSED);
}

START_TEST(job_flags_are_respelled_for_nvcc) {
    g_autoptr(LintJob) job = lint_job_new("/p/a.cu");
    const char *const given[] = {"-DN=4",     "-isystem",         "/s",  "-std=gnu++17",
                                 "-fgpu-rdc", "-D__CUDACC_RDC__", "-I/i"};
    for (size_t i = 0; i < G_N_ELEMENTS(given); i++)
        g_ptr_array_add(job->flags, g_strdup(given[i]));
    g_ptr_array_add(job->codegen_flags, g_strdup("-rdc=true"));
    g_ptr_array_add(job->codegen_flags, g_strdup("-G"));
    g_auto(GStrv) flags = job_nvcc_flags(job);
    g_autofree char *line = g_strjoinv(" ", flags);
    ck_assert_str_eq(line, "-DN=4 -isystem=/s -std=c++17 -rdc=true -I/i -G");
}

START_TEST(child_past_its_limit_is_killed_and_its_folder_goes) {
    Scratch scratch;
    Note error;
    ck_assert(scratch_open(&scratch, &error));
    g_autofree char *folder = g_strdup(scratch.path);
    Child child = child_start((const char *[]){"/bin/sleep", "100", NULL}, folder, 0.05);
    ck_assert_int_eq(child_wait(&child), CHILD_TIMED_OUT);
    ck_assert_int_ne(kill(child.pid, 0), 0);
    scratch_close(&scratch);
    ck_assert(!g_file_test(folder, G_FILE_TEST_EXISTS));
}

static const Device hopper = {.name = "9.0", .major = 9}, tesla = {.name = "1.3", .major = 1, .minor = 3};

static LintJob *wide_job(const Device *device, const char *define) {
    LintJob *job = lint_job_new(SOURCE_DIR "/tests/runner/wide.cu");
    g_array_append_val(job->targets, ((Target){.device = device}));
    g_ptr_array_add(job->flags, g_strdup(define));
    return job;
}

START_TEST(registers_follow_the_instance_and_the_cap) {
    static const char narrow[] = "_ZN12_GLOBAL__N_14wideIfEEvPT_i",
                      wide[] = "_ZN12_GLOBAL__N_14wideIdEEvPT_i";
    // Neither a shell nor nvcc's splitting at commas may touch a macro.
    g_autoptr(LintJob) job = wide_job(&hopper, "-DSTATES=(26 + sizeof \"$(true), `x`\\n\")");
    g_autoptr(RegisterTable) table = registers_measure(job, NULL);
    ck_assert_int_gt(registers_of(table, wide, &hopper), 80);
    ck_assert_int_gt(registers_of(table, narrow, &hopper), 40);
    ck_assert_int_lt(registers_of(table, narrow, &hopper), registers_of(table, wide, &hopper));
    ck_assert_int_eq(registers_of(table, wide, &tesla), LIMIT_UNKNOWN);

    g_ptr_array_add(job->codegen_flags, g_strdup("-maxrregcount=32"));
    g_ptr_array_add(job->codegen_flags, g_strdup("-rdc=true"));
    g_autoptr(RegisterTable) capped = registers_measure(job, NULL);
    ck_assert_int_eq(registers_of(capped, wide, &hopper), 32);
}

START_TEST(registers_that_cannot_be_counted_give_the_cause) {
    g_autoptr(LintJob) job = wide_job(_i ? &hopper : &tesla, "-DSTATES=nonsense");
    g_autoptr(GError) error = NULL;
    ck_assert_ptr_null(registers_measure(job, &error));
    ck_assert_ptr_nonnull(strstr(error->message, _i ? "\"nonsense\" is undefined" : "none of the targets"));
}

void add_tests(TCase *tests) {
    tcase_add_loop_test(tests, both_spellings_give_one_signature, 0, G_N_ELEMENTS(spellings));
    tcase_add_loop_test(tests, name_leaves_out_return_type_and_parameters, 0, G_N_ELEMENTS(names));
    tcase_add_test(tests, usage_is_read_from_ptxas_and_nvlink);
    tcase_add_loop_test(tests, flags_off_the_list_are_refused, 0, G_N_ELEMENTS(refused_flags));
    tcase_add_test(tests, job_flags_are_respelled_for_nvcc);
    tcase_add_test(tests, child_past_its_limit_is_killed_and_its_folder_goes);
    PLAIN_FREE char *nvcc = child_find_program("nvcc", NULL);
    if (!nvcc) {
        puts("skipped: register counts need nvcc");
        return;
    }
    tcase_add_test(tests, registers_follow_the_instance_and_the_cap);
    tcase_add_loop_test(tests, registers_that_cannot_be_counted_give_the_cause, 0, 2);
}
