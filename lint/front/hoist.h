// Chooses which of a file's system headers come precompiled, ahead of the user's code.
#pragma once

#include "lint/front/layers.h"
#include "lint/front/survey.h"

// Returns the top layer, or NULL where not even the prelude can be precompiled.
const Layer *hoist_headers(Layers *layers, const Command *command, const Survey *survey, Arena *arena);
