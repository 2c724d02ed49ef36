// The file system as planning sees it. Every answer is remembered, so asking again costs a hash look-up.
#pragma once

#include <glib.h>
#include <stdbool.h>

typedef struct {
    GPtrArray *files;   // char *: absolute, by name; hidden ones are left out
    GPtrArray *folders; // likewise; also less links, and the folders of tools, such as CMakeFiles
    GHashTable *names;  // of every entry, as a set
    int failure;        // an errno, or 0
} Listing;

typedef struct Tree Tree;

Tree *tree_new(void);
void tree_free(Tree *tree);

// Folders are absolute. Whether `name` leads from `folder` to a regular file.
bool tree_has(Tree *tree, const char *folder, const char *name);
const Listing *tree_list(Tree *tree, const char *folder);
// The folder at or below `top` from which `name` leads to a file, shallowest first; or NULL.
const char *tree_find_below(Tree *tree, const char *top, const char *name);

// Whether the path exists. From now on, a change to it shows in tree_has_changed.
bool tree_watch(Tree *tree, const char *path);
bool tree_has_changed(const Tree *tree);

G_DEFINE_AUTOPTR_CLEANUP_FUNC(Tree, tree_free)
