// The one GError domain. A message is a whole line for the user, without the program's name.
#pragma once

#include <glib.h>

#define LINT_ERROR g_quark_from_static_string("cudalint")
