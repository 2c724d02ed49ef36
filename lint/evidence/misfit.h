// Legal launches whose kernel is written for a block of the grid's shape.
#pragma once

#include "lint/evidence/claim.h"

// A claim of swapped-dims, or NULL.
Claim *claim_misfit(Subject *subject);
