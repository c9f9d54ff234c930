/* The JSON patch (RFC 6902) between two values. It touches only what differs. */
#pragma once
#include "common/base/jx.h"

/* A new array of operations, empty if the values are equal. */
json_t *patch_between(const json_t *before, const json_t *after);
