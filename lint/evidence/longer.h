#pragma once

#include "lint/evidence/verdict.h"

// Whether the code shows that a buffer may well go on past its implied extent.
bool may_be_longer(Subject *subject, const Verdict *verdict);
