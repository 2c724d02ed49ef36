// Picks the command.
#include "lint/cli/commands.h"
#include "lint/lsp/lsp.h"

#include <glib.h>
#include <signal.h>
#include <string.h>

static const struct {
    const char *name;
    int (*run)(int argc, char **argv);
} commands[] = {
    {"launches", launches_main}, {"devices", devices_main}, {"explain", explain_main},
    {"confirm", confirm_main},   {"lsp", lsp_main},
};

int main(int argc, char **argv) {
    signal(SIGXFSZ, SIG_IGN); // a cap on file size is then a failed write, which the cache shrugs off
    for (size_t i = 0; argc > 1 && i < G_N_ELEMENTS(commands); i++)
        if (strcmp(argv[1], commands[i].name) == 0)
            return commands[i].run(argc - 1, argv + 1);
    return lint_main(argc, argv);
}
