// The limits on how deeply the text of a file nests.
#pragma once

#include "lint/front/source.h"

// Fails, naming the line and the limit, for text that is past one.
bool nesting_check(const Source *source, GError **error);
