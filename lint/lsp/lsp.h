// `cudalint lsp`: a language server on standard input and output.
#pragma once

#include "lint/cli/options.h"

// Serves until the client says to exit or goes away, and returns the exit status.
int lsp_serve(const Options *options);
// The command.
int lsp_main(int argc, char **argv);
