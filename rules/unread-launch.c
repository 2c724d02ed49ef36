#include "rules/rules.h"

static void check_unit(Lint *lint, const IrUnit *unit) {
    for (guint i = 0; i < unit->sites->len; i++) {
        const IrLaunchSite *site = unit->sites->pdata[i];
        if (!site->unread)
            continue;
        const Evidence evidence = evidence_everywhere(lint, NULL);
        Claim *claim =
            claim_file(lint, "unread-launch", site->range, &evidence,
                       arena_printf(lint->arena, "this launch could not be read: %s", site->unread));
        claim->kernel = site->kernel;
        claim->advice =
            "give the include folders and macros that the build uses, with -I, -D or compile_commands.json";
    }
}

void check_unread_launch(Lint *lint) {
    check_unit(lint, lint->program->host);
    if (lint->trace->device_unit != lint->program->host)
        check_unit(lint, lint->trace->device_unit);
}
