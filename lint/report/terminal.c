// Spells out what a terminal would obey.
#include "lint/report/terminal.h"

#include <stdbool.h>
#include <stdio.h>
#include <string.h>

// Format characters include those that reverse the direction of text.
static bool is_control(gunichar character) {
    const GUnicodeType type = g_unichar_type(character);
    return type == G_UNICODE_CONTROL || type == G_UNICODE_FORMAT || type == G_UNICODE_LINE_SEPARATOR ||
           type == G_UNICODE_PARAGRAPH_SEPARATOR;
}

int terminal_append_character(GString *out, const char **at, const char *end) {
    const char *start = *at;
    const size_t before = out->len;
    const gunichar character = g_utf8_get_char_validated(start, end - start);
    const bool is_valid = g_unichar_validate(character);
    *at = is_valid ? g_utf8_next_char(start) : start + 1;
    if (is_valid && !is_control(character)) {
        g_string_append_len(out, start, *at - start);
        return g_unichar_iszerowidth(character) ? 0 : 1 + g_unichar_iswide(character);
    }
    if (*at == start + 1)
        g_string_append_printf(out, "\\x%02x", (unsigned char)*start);
    else
        g_string_append_printf(out, "\\u%04x", character);
    return (int)(out->len - before);
}

void terminal_append(GString *out, const char *text) {
    for (const char *end = text + strlen(text); text < end;)
        terminal_append_character(out, &text, end);
}

void terminal_printf(GString *out, const char *format, ...) {
    va_list arguments;
    va_start(arguments, format);
    g_autofree char *text = g_strdup_vprintf(format, arguments);
    va_end(arguments);
    terminal_append(out, text);
}

void terminal_append_lines(GString *out, const char *text, size_t size) {
    for (const char *end = text + size; text < end;) {
        if (*text == '\n' || *text == '\t' || (*text == '\r' && text + 1 < end && text[1] == '\n'))
            g_string_append_c(out, *text++);
        else
            terminal_append_character(out, &text, end);
    }
}

void terminal_complain(const char *format, ...) {
    va_list arguments;
    va_start(arguments, format);
    g_autofree char *message = g_strdup_vprintf(format, arguments);
    va_end(arguments);
    g_autoptr(GString) line = g_string_new("cudalint: ");
    terminal_append(line, message);
    fprintf(stderr, "%s\n", line->str);
}
