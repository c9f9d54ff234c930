/* Fills errors. */
#include "common/base/err.h"

#include "common/base/text.h"

#include <stdio.h>

bool err_set(err_t *err, err_kind_t kind, const char *format, ...)
{
    va_list args;
    va_start(args, format);
    AUTO_STR text = xvasprintf(format, args);
    va_end(args);
    err->kind = kind;
    snprintf(err->text, sizeof err->text, "%s", text);
    utf8_repair(err->text);
    return false;
}

bool err_wrap(err_t *err, const char *format, ...)
{
    va_list args;
    va_start(args, format);
    AUTO_STR context = xvasprintf(format, args);
    va_end(args);
    return err_set(err, err->kind, "%s: %s", context, err->text);
}
