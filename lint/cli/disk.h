// What a report depends on in the file system: the contents of the files read, and which files exist that an
// #include could find in their place.
#pragma once

#include "lint/report/report.h"

typedef struct Disk Disk;

// Files in `own_folder` are this program's, and never change under one name.
Disk *disk_new(const char *own_folder);
void disk_free(Disk *disk);
// Returns NULL if something has changed since disk_new, as the parse may have seen either state.
json_t *disk_record(Disk *disk, const LintJob *job, const Report *report);
bool disk_matches(Disk *disk, const LintJob *job, const Report *report, const json_t *record);
