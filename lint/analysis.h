// The whole way from a job to its report, in this process.
#pragma once

#include "lint/front/front.h"

// The report has every finding of the job's rules, edges too, before suppression and baseline. Returns
// NULL, with an error, where the file could not be linted at all.
Report *analyse_job(Front *front, const LintJob *job, GError **error);
