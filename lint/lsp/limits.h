// The launch limits that a hover shows.
#pragma once

#include <glib.h>

// Lines of text on the targets of the LintJobs. Targets with the same figures share a line.
char *describe_limits(const GPtrArray *jobs);
