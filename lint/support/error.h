// The one GError domain. A message is a whole line for the user, without the program's name.
#pragma once

#include <glib.h>
#include <stdbool.h>

#define LINT_ERROR g_quark_from_static_string("cudalint")

// Sets the error, and is false.
#define lint_fail(error, ...) (g_set_error(error, LINT_ERROR, 0, __VA_ARGS__), false)
