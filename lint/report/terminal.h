// Users' text, made safe to print: it stays on its line, and cannot steer a terminal.
#pragma once

#include <glib.h>

// Appends the character at `*at` and steps past it. Controls and bytes that are not UTF-8 are spelled out,
// as in `\x1b`. Returns the columns taken.
int terminal_append_character(GString *out, const char **at, const char *end);
void terminal_append(GString *out, const char *text);
void terminal_printf(GString *out, const char *format, ...) G_GNUC_PRINTF(2, 3);
// For text that is laid out already: keeps its line ends and tabs.
void terminal_append_lines(GString *out, const char *text, size_t size);
// Writes "cudalint: " and the message as one line on standard error.
void terminal_complain(const char *format, ...) G_GNUC_PRINTF(1, 2);
