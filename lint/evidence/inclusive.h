// Guards of the form `index <= n`, where the code shows that n is a count and not the last index.
#pragma once

#include "lint/evidence/subject.h"

// The condition under which such a guard lets `index == n` through to the access, or NULL if it has none.
const Term *one_past_count(Subject *subject, const Access *access);
