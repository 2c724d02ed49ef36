// Follows #include through the user's files. No condition is evaluated: apart from include guards, whatever
// stands under one is taken to be possible and not certain.
#include "lint/front/survey.h"

#include "lint/front/tokens.h"

#include <stdlib.h>
#include <string.h>

typedef struct {
    Source *source;
    bool walked, walked_as_certain;
} Visit;

typedef struct {
    Survey *survey;
    const LintJob *job;
    const Command *command;
    Arena *arena;
    GHashTable *visits; // real path -> Visit
    int include_depth;
    bool layout_changed; // by #pragma pack, which later headers would feel
} Surveyor;

// The place in one file.
typedef struct {
    const Source *source;
    Lexer lexer;
    bool is_certain;        // the file itself
    int conditions, braces; // now open, without the include guard
} Walk;

static void visit_header(Surveyor *surveyor, const char *path, bool is_certain);

static char *token_text(const Surveyor *surveyor, Token token) {
    return arena_printf(surveyor->arena, "%.*s", (int)token.length, token.text);
}

static void note_macro(const Surveyor *surveyor, GHashTable *macros, Token name) {
    char *text = token_text(surveyor, name);
    if (name.kind == TOKEN_WORD && !token_is(name, "defined") && !g_hash_table_contains(macros, text))
        g_hash_table_insert(macros, text, GUINT_TO_POINTER(surveyor->survey->includes->len));
}

static char *file_in(const Surveyor *surveyor, const char *dir, const char *name) {
    g_autofree char *path = g_path_is_absolute(name) ? g_strdup(name) : g_build_filename(dir, name, NULL);
    g_autofree char *plain_path = g_canonicalize_filename(path, NULL);
    GHashTable *unsaved = surveyor->job->unsaved;
    const bool exists =
        g_file_test(path, G_FILE_TEST_IS_REGULAR) || (unsaved && g_hash_table_contains(unsaved, plain_path));
    return exists ? arena_strdup(surveyor->arena, path) : NULL;
}

static char *find_user_header(const Surveyor *surveyor, const Walk *walk, const char *name, bool is_quoted) {
    g_autofree char *own_dir = g_path_get_dirname(walk->source->path);
    char *path = is_quoted ? file_in(surveyor, own_dir, name) : NULL;
    const GPtrArray *dirs = surveyor->command->user_dirs;
    for (guint i = 0; !path && i < dirs->len; i++)
        path = file_in(surveyor, dirs->pdata[i], name);
    return path;
}

static void read_include(Surveyor *surveyor, const Walk *walk) {
    const char *text = walk->lexer.token.text;
    if (*text != '"' && *text != '<')
        return;
    const Token spelled = {.text = text + 1, .length = strcspn(text + 1, "\">\n")};
    char *name = token_text(surveyor, spelled);
    const bool is_certain = walk->is_certain && !walk->conditions && !walk->braces;
    const char *path = find_user_header(surveyor, walk, name, *text == '"');
    if (path)
        visit_header(surveyor, path, is_certain);
    else if (is_certain && !surveyor->layout_changed)
        g_ptr_array_add(surveyor->survey->includes, name);
    // Where all else fails, clang looks beside the source for a name in angle brackets too.
    if (!path && *text == '<' && (path = find_user_header(surveyor, walk, name, true)))
        visit_header(surveyor, path, false);
}

static void read_directive(Surveyor *surveyor, Walk *walk) {
    Lexer *lexer = &walk->lexer;
    lexer_take(lexer);
    if (lexer->token.starts_line)
        return;
    const Token keyword = lexer_take(lexer);
    const bool opens = strncmp(keyword.text, "if", 2) == 0;
    const bool tests = opens || strncmp(keyword.text, "elif", 4) == 0;
    if (opens)
        walk->conditions++;
    else if (strncmp(keyword.text, "el", 2) == 0 && !walk->conditions)
        walk->is_certain = false; // what looked like an include guard has another branch
    else if (token_is(keyword, "endif") && walk->conditions)
        walk->conditions--;
    else if (token_is(keyword, "include"))
        read_include(surveyor, walk);
    else if (token_is(keyword, "define") || token_is(keyword, "undef"))
        note_macro(surveyor, surveyor->survey->macros_set, lexer->token);
    else if (token_is(keyword, "pragma") && token_is(lexer->token, "pack"))
        surveyor->layout_changed = true;
    for (; !lexer->token.starts_line; lexer_take(lexer))
        if (tests)
            note_macro(surveyor, surveyor->survey->macros_tested, lexer->token);
}

static bool take_text(Lexer *lexer, const char *text) {
    return token_is(lexer_take(lexer), text);
}

// Moves past an opening `#ifndef NAME` that `#define NAME` follows.
static void skip_include_guard(Surveyor *surveyor, Walk *walk) {
    Lexer ahead = walk->lexer;
    if (!take_text(&ahead, "#") || !take_text(&ahead, "ifndef"))
        return;
    const char *name = token_text(surveyor, lexer_take(&ahead));
    const Lexer inside = ahead;
    if (take_text(&ahead, "#") && take_text(&ahead, "define") && take_text(&ahead, name))
        walk->lexer = inside;
}

static void walk_source(Surveyor *surveyor, const Source *source, bool is_certain) {
    Walk walk = {source, lexer_start(source->text, source->size), is_certain, 0, 0};
    skip_include_guard(surveyor, &walk);
    while (walk.lexer.token.kind != TOKEN_END) {
        if (lexer_at_directive(&walk.lexer)) {
            read_directive(surveyor, &walk);
        } else {
            const Token token = lexer_take(&walk.lexer);
            walk.braces += token_among(token, "{") - token_among(token, "}");
        }
    }
}

static Visit *open_file(Surveyor *surveyor, const char *path, GError **error) {
    char *real_path = realpath(path, NULL);
    char *key = real_path ? arena_own(surveyor->arena, real_path, free) : (char *)path;
    Visit *visit = g_hash_table_lookup(surveyor->visits, key);
    if (visit)
        return visit;
    visit = ARENA_NEW(surveyor->arena, Visit);
    g_hash_table_insert(surveyor->visits, key, visit);
    g_autoptr(GError) refusal = NULL;
    visit->source = source_read(surveyor->job, path, surveyor->arena, &refusal);
    if (refusal) {
        visit->source = source_refused(path, refusal, surveyor->arena);
        g_propagate_error(error, g_steal_pointer(&refusal));
    }
    g_ptr_array_add(surveyor->survey->sources, visit->source);
    return visit;
}

static void visit_header(Surveyor *surveyor, const char *path, bool is_certain) {
    Visit *visit = open_file(surveyor, path, NULL);
    const bool is_new = is_certain ? !visit->walked_as_certain : !visit->walked;
    if (!is_new || surveyor->include_depth >= SOURCE_MAX_NESTING)
        return;
    visit->walked = true;
    visit->walked_as_certain |= is_certain;
    surveyor->include_depth++;
    walk_source(surveyor, visit->source, is_certain);
    surveyor->include_depth--;
}

bool survey_job(Survey *survey, const LintJob *job, const Command *command, Arena *arena, GError **error) {
    *survey = (Survey){arena_list(arena), arena_list(arena), arena_table(arena, g_str_hash, g_str_equal),
                       arena_table(arena, g_str_hash, g_str_equal)};
    Surveyor surveyor = {survey, job, command, arena, arena_table(arena, g_str_hash, g_str_equal), 0, false};
    GError *refusal = NULL;
    open_file(&surveyor, job->path, &refusal);
    if (refusal) {
        g_propagate_error(error, refusal);
        return false;
    }
    for (guint i = 0; i < command->forced_includes->len; i++)
        visit_header(&surveyor, command->forced_includes->pdata[i], true);
    visit_header(&surveyor, job->path, true);
    return true;
}
