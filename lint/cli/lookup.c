// `cudalint devices` and `cudalint explain`, which print what is built in.
#include "lint/cli/commands.h"
#include "lint/cli/run.h"
#include "lint/report/terminal.h"
#include "lint/support/embedded.h"
#include "lint/support/error.h"
#include "lint/support/nearest.h"
#include "rules/registry.h"

#include <string.h>

static const Usage devices_usage = {
    .name = "cudalint devices",
    .operands = "[GPU...]",
    .summary = "Prints a table of all compute capabilities, or every limit of those named.",
    .sets = OPTIONS_DEVICES | OPTIONS_OUTPUT,
};

static const Usage explain_usage = {
    .name = "cudalint explain",
    .operands = "[RULE...]",
    .summary = "Prints a rule's page, or lists the rules.",
};

static int finish(const GString *out, const GError *error) {
    if (error)
        terminal_complain("%s", error->message);
    return !error && print_output(out) ? EXIT_CLEAN : EXIT_TROUBLE;
}

static bool resolve_all(const DeviceDb *db, char *const *names, GArray *targets, GError **error) {
    for (; names && *names; names++)
        if (!device_db_resolve_list(db, *names, targets, error))
            return false;
    return true;
}

static void append_devices(const Options *options, GString *out, GError **error) {
    g_autoptr(DeviceDb) db = device_db_new();
    for (char **path = options->project.device_db; path && *path; path++)
        if (!device_db_load(db, *path, error))
            return;
    g_autoptr(GArray) targets = g_array_new(false, false, sizeof(Target));
    if (!resolve_all(db, options->project.arch, targets, error) ||
        !resolve_all(db, options->operands, targets, error))
        return;
    const GArray *chosen = targets->len ? targets : NULL;
    if (options->format == FORMAT_JSON) {
        json_append(device_db_to_json(db, chosen), out);
        return;
    }
    g_autofree char *text = device_db_to_text(db, chosen);
    terminal_append_lines(out, text, strlen(text));
}

int devices_main(int argc, char **argv) {
    int status = EXIT_CLEAN;
    g_autoptr(Options) options = options_parse(&devices_usage, argc, argv, &status);
    if (!options)
        return status;
    g_autoptr(GString) out = g_string_new(NULL);
    g_autoptr(GError) error = NULL;
    append_devices(options, out, &error);
    return finish(out, error);
}

static bool append_page(const char *name, GString *out, GError **error) {
    g_autofree char *lower = g_strdelimit(g_ascii_strdown(name, -1), "_", '-');
    const char *id = g_str_has_prefix(lower, "cudalint-") ? lower + strlen("cudalint-") : lower;
    g_autofree char *path = g_strdup_printf("rules/%s.md", id);
    const EmbeddedFile *page = embedded_find(path);
    if (page) {
        g_string_append_printf(out, "%s%s", out->len ? "\n" : "", page->text);
        return true;
    }
    g_autoptr(GPtrArray) ids = g_ptr_array_new();
    for (const RuleInfo *rule = rule_registry; rule->id; rule++)
        g_ptr_array_add(ids, (void *)rule->id);
    g_autofree char *nearest = nearest_names(id, ids, 1);
    return lint_fail(error, "unknown rule '%s'; the nearest is %s", name, nearest);
}

int explain_main(int argc, char **argv) {
    int status = EXIT_CLEAN;
    g_autoptr(Options) options = options_parse(&explain_usage, argc, argv, &status);
    if (!options)
        return status;
    g_autoptr(GString) out = g_string_new(NULL);
    g_autoptr(GError) error = NULL;
    for (const RuleInfo *rule = rule_registry; !options->operands[0] && rule->id; rule++)
        g_string_append_printf(out, "%-23s %s%s\n", rule->id, rule->summary,
                               rule->on_by_default ? "" : " (off by default)");
    for (char **name = options->operands; *name && !error; name++)
        append_page(*name, out, &error);
    return finish(out, error);
}
