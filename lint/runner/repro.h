// Standalone reproducers, for `--emit-repro`.
#pragma once

#include "lint/runner/findings.h"

// Writes `folder`/NUMBER-RULE.cu, and adds its path to the finding as "repro".
bool repro_write(const char *folder, size_t number, json_t *finding, const Witness *witness, const Unit *unit,
                 const char *root, Note *error);
