// "Did you mean": the valid names that are closest to a mistyped one.
#pragma once

#include <glib.h>

// Returns up to `count` of `names` (char *), nearest first, joined by ", ". Ignores case and punctuation.
char *nearest_names(const char *word, const GPtrArray *names, guint count);
// Only the letters and digits of `text`, in lower case.
char *fold_name(const char *text);
