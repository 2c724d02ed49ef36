// Every rule, by id. A rule's page is the embedded file "rules/<id>.md".
#pragma once

#include <stdbool.h>

typedef struct {
    const char *id;
    const char *summary;
    bool on_by_default;
} RuleInfo;

// Ends with an entry whose id is NULL.
extern const RuleInfo rule_registry[];

const RuleInfo *rule_find(const char *id);
