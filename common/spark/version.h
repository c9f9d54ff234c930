/* Spark's versions. A line is a minor release whose submission the native engine reproduces. */
#pragma once
#include "common/base/mem.h"

enum {
    SPARK_3_5 = 305,
    SPARK_4_0 = 400,
    SPARK_4_1 = 401,
};

/* major * 100 + minor, or -1 if `version` is NULL or cannot be read. */
int version_number(const char *version);
/* The nearest line; the newest if `version` cannot be read. */
int version_line(const char *version);
