// Decides for each access of a launch whether it stays inside its extent.
#pragma once

#include "lint/evidence/verdict.h"

// Verdict, one for each access. None for a launch that no target accepts.
const GPtrArray *verdicts_of(Subject *subject);
