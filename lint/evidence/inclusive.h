// Guards of the form `index <= n`, where the code shows that n is a count and not the last index.
#pragma once

#include "lint/evidence/subject.h"

// The condition under which such a guard lets `index == n` through to the access, or NULL if it has none.
const Term *one_past_count(Subject *subject, const Access *access);
// The condition under which an inclusive guard lets the access reach the start of the next part of a buffer
// that is carved up among pointers; NULL if there is none.
const Term *reaches_next_part(const Subject *subject, const Access *access);
