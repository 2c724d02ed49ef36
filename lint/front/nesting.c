// Clang recurses, with no check of its own, for each link of `!!!x`, `else if` or `(int)(int)x` and each
// nested macro call, and many such chains take quadratic time too. This refuses them from their tokens. What
// only macros or declarations build up is left to the limit on the stack.
#include "lint/front/nesting.h"

#include "lint/front/tokens.h"
#include "lint/support/error.h"

#include <string.h>

enum {
    MAX_OPERATORS = 2000, // and branches, in one statement
    MAX_LINKS = 10000,    // of any kind
};

// The statement that is open inside one pair of brackets.
typedef struct {
    int operators; // since the last comma
    int links;     // likewise
    int all_links; // with the commas
} Level;

typedef struct {
    const Source *source;
    bool is_directive; // the body of a macro may be no statement, and may never be used
    Token previous;
    int depth;
    Level levels[SOURCE_MAX_NESTING + 1];
} Nesting;

static bool refuse_at(const Source *source, Token token, const char *what, int limit, GError **error) {
    int line = 1;
    for (const char *at = source->text; at < token.text; at++)
        line += *at == '\n';
    return lint_fail(error, "%s:%d: more than the limit of %d %s", source->path, line, limit, what);
}

static bool is_word_among(Token token, const char *const *words) {
    for (; token.kind == TOKEN_WORD && *words; words++)
        if (**words == *token.text && token_is(token, *words))
            return true;
    return false;
}

static bool is_operator_or_branch(Token token) {
    static const char *const branches[] = {"if", "for", "while", "do", NULL};
    return token_among(token, "+-*/%&|^~!?<=.") || is_word_among(token, branches);
}

static bool is_link(Token previous, Token token) {
    static const char *const words[] = {"__extension__", "alignof",  "and",   "and_eq", "bitand",
                                        "bitor",         "co_await", "compl", "delete", "extern",
                                        "not",           "not_eq",   "or",    "or_eq",  "sizeof",
                                        "switch",        "throw",    "xor",   "xor_eq", NULL};
    return is_operator_or_branch(token) || token_among(token, ">:") || is_word_among(token, words) ||
           (token_among(previous, ")]") && token_among(token, "(["));
}

static void count(Level *level, Token previous, Token token) {
    const bool links = is_link(previous, token);
    level->operators += is_operator_or_branch(token);
    level->links += links;
    level->all_links += links || token_among(token, ",");
}

// A closing brace ends a statement, unless it ends an operand such as `T{}`.
static void end_parts(Level *level, Token token, Token next) {
    if (!token_among(token, ",;}") || token_is(next, "else"))
        return;
    level->operators = 0;
    if (token_among(token, ","))
        level->links = 0;
    else if (token_among(token, ";") || next.kind != TOKEN_PUNCTUATION)
        *level = (Level){0};
}

static bool check_token(Nesting *nesting, Token token, Token next, GError **error) {
    Level *level = &nesting->levels[nesting->depth];
    count(level, nesting->previous, token);
    nesting->previous = token;
    if (level->operators > MAX_OPERATORS && !nesting->is_directive)
        return refuse_at(nesting->source, token, "operators or branches in one statement", MAX_OPERATORS,
                         error);
    // Commas that a brace or the end of the file closes are those of a table, which may be of any length.
    if ((token_among(token, ";)]") ? level->all_links : level->links) > MAX_LINKS)
        return refuse_at(nesting->source, token,
                         "operators, casts, calls, labels and commas in one statement", MAX_LINKS, error);
    if (token_among(token, "([{") && nesting->depth == SOURCE_MAX_NESTING)
        return refuse_at(nesting->source, token, "nested brackets", SOURCE_MAX_NESTING, error);
    if (token_among(token, "([{"))
        nesting->levels[++nesting->depth] = (Level){0};
    else if (token_among(token, ")]}") && nesting->depth > 0)
        nesting->depth--;
    end_parts(&nesting->levels[nesting->depth], token, next);
    return true;
}

static bool check_statements(const Source *source, GError **error) {
    Nesting code = {.source = source}, directive = {.source = source, .is_directive = true};
    Nesting *nesting = &code;
    for (Lexer lexer = lexer_start(source->text, source->size); lexer.token.kind != TOKEN_END;) {
        if (lexer.token.starts_line) {
            nesting = lexer_at_directive(&lexer) ? &directive : &code;
            directive.depth = 0;
            directive.levels[0] = (Level){0};
        }
        const Token token = lexer_take(&lexer);
        if (!check_token(nesting, token, lexer.token, error))
            return false;
    }
    return true;
}

typedef struct {
    Token name;
    Lexer body;
    int depth; // of the longest chain of macros that starts here; 0 until it is looked at
} Macro;

static guint hash_name(gconstpointer macro) {
    const Token name = ((const Macro *)macro)->name;
    return g_string_hash(&(GString){(char *)name.text, name.length, 0});
}

static gboolean have_one_name(gconstpointer a, gconstpointer b) {
    const Token first = ((const Macro *)a)->name, second = ((const Macro *)b)->name;
    return first.length == second.length && memcmp(first.text, second.text, first.length) == 0;
}

// Stops looking once the chain, with the `above` macros that lead to this one, is past the limit.
static int depth_of(GHashTable *macros, Macro *macro, int above) {
    if (!macro || macro->depth)
        return macro ? macro->depth : 0;
    macro->depth = 1; // what a macro that names itself finds
    int below = 0;
    for (Lexer body = macro->body; !body.token.starts_line && above + below < MAX_LINKS;) {
        const int depth =
            depth_of(macros, g_hash_table_lookup(macros, &(Macro){.name = lexer_take(&body)}), above + 1);
        below = MAX(below, depth);
    }
    return macro->depth = below + 1;
}

static bool check_macros(const Source *source, GError **error) {
    g_autoptr(GPtrArray) in_order = g_ptr_array_new_with_free_func(g_free);
    g_autoptr(GHashTable) macros = g_hash_table_new(hash_name, have_one_name);
    for (Lexer lexer = lexer_start(source->text, source->size); lexer.token.kind != TOKEN_END;
         lexer_skip_line(&lexer)) {
        Lexer line = lexer;
        if (!token_among(lexer_take(&line), "#") || !token_is(lexer_take(&line), "define"))
            continue;
        Macro *macro = g_new0(Macro, 1);
        macro->name = lexer_take(&line);
        macro->body = line;
        g_ptr_array_add(in_order, macro);
        g_hash_table_add(macros, macro);
    }
    for (guint i = 0; i < in_order->len; i++) {
        Macro *macro = in_order->pdata[i];
        if (depth_of(macros, macro, 0) > MAX_LINKS)
            return refuse_at(source, macro->name, "macros that expand to one another", MAX_LINKS, error);
    }
    return true;
}

bool nesting_check(const Source *source, GError **error) {
    return check_statements(source, error) && check_macros(source, error);
}
