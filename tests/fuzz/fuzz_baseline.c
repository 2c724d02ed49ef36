// A baseline file. One that can be written back must read again, and then accept the finding.
#include "tests/fuzz/fuzz.h"

#include "lint/report/baseline.h"

#include <string.h>

// Returns how many findings are left to show, or -1.
static int apply(BaselineMode mode, const char *source) {
    g_autoptr(Settings) settings = settings_new(fuzz_folder());
    g_autoptr(LintJob) job = lint_job_new(source);
    g_hash_table_add(job->rules, (void *)"missing-guard");
    g_autoptr(GPtrArray) jobs = g_ptr_array_new();
    g_ptr_array_add(jobs, job);
    const PlannedFile file = {.path = job->path, .settings = settings, .jobs = jobs};
    g_autoptr(Sources) sources = sources_new(NULL);
    g_autoptr(Results) results = results_new(sources);
    Report *report = report_new();
    fuzz_add_finding(report, source);
    results_add(results, &file, job, report);
    results_finish(results);
    g_autoptr(GError) error = NULL;
    const bool is_applied = baseline_apply(results, mode, &error);
    g_assert_true(is_applied == !error);
    return is_applied ? (int)results->shown->findings->len : -1;
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size) {
    const char *text = "  scale<<<4, 256>>>(out);\n    out[i] = 0;\n";
    g_autofree char *source = fuzz_write("kernel.cu", text, strlen(text));
    g_free(fuzz_write(BASELINE_FILE_NAME, data, size));
    if (apply(BASELINE_WRITE, source) >= 0)
        g_assert_cmpint(apply(BASELINE_READ, source), ==, 0);
    return 0;
}
