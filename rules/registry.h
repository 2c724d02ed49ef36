// Every rule, by id. A rule's page is the embedded file "rules/<id>.md".
#pragma once

#include <stdbool.h>

struct Lint;
struct Subject;

typedef struct {
    const char *id;
    const char *summary;
    bool on_by_default;
    void (*check_launch)(struct Subject *subject);
    void (*check_file)(struct Lint *lint);
    const char *replaces; // the rules whose findings on the same launch are its consequences
} RuleInfo;

// Ends with an entry whose id is NULL.
extern const RuleInfo rule_registry[];

const RuleInfo *rule_find(const char *id);
