/* Spark's versions. */
#include "common/spark/version.h"

#include <ctype.h>
#include <stdlib.h>

int version_number(const char *version)
{
    if (!version)
        return -1;
    version += *version == 'v';
    if (!isdigit((unsigned char)*version))
        return -1;
    char *end;
    long major = strtol(version, &end, 10);
    long minor = *end == '.' && isdigit((unsigned char)end[1]) ? strtol(end + 1, NULL, 10) : 0;
    return (int)(min64(major, 99) * 100 + min64(minor, 99));
}

int version_line(const char *version)
{
    int number = version_number(version);
    if (number < 0 || number >= SPARK_4_1)
        return SPARK_4_1;
    return number == SPARK_4_0 ? SPARK_4_0 : SPARK_3_5;
}
