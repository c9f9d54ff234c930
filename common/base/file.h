/* Small files and folders. Errors name the path and the cause. */
#pragma once
#include "common/base/err.h"
#include "common/base/text.h"

/* Appends the file to `out`. One of more than `limit` bytes is an error. */
bool file_read(const char *path, size_t limit, buf_t *out, err_t *err);
/* Replaces the file in one step. Only its owner can read it. */
bool file_write(const char *path, const void *bytes, size_t size, err_t *err);
/* Makes a folder and those above it. Only the owner can enter the new ones. */
bool file_make_dirs(const char *path, err_t *err);
/* Removes a folder and all in it, following no links. */
void file_remove_tree(const char *path);
/* $TMPDIR, or /tmp. */
const char *file_temp_root(void);
