// A unit as one text.
#pragma once

#include "lint/runner/findings.h"

// Writes the unit's macros and its file, with the project's own headers in place of their #include lines.
bool flatten_unit(FILE *out, const Unit *unit, const char *root, Note *error);
