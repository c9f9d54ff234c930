/* Paths and small tests for validation. */
#include "common/spark/check.h"

#include "common/base/text.h"
#include "common/spark/version.h"

#include <stdio.h>
#include <string.h>

path_t check_field(const check_t *self, const char *format, ...)
{
    va_list args;
    va_start(args, format);
    AUTO_STR field = xvasprintf(format, args);
    va_end(args);
    path_t path;
    snprintf(path.text, sizeof path.text, "%s.%s", self->path, field);
    return path;
}

path_t check_key(const check_t *self, const char *key)
{
    AUTO_STR origin = self->spec ? conf_origin(self->spec, key) : NULL;
    if (origin)
        return check_field(self, "%s", origin);
    path_t path;
    snprintf(path.text, sizeof path.text, "%s[%s]", self->spec ? "conf" : self->path, key);
    return path;
}

int check_line(const check_t *self)
{
    return version_line(jx_str(self->spec, "sparkVersion"));
}

bool check_is_choice(const char *text, const char *choices)
{
    for (const char *end; text && *choices; choices = end + (*end == '|')) {
        end = strchrnul(choices, '|');
        if (strlen(text) == (size_t)(end - choices) && memcmp(text, choices, end - choices) == 0)
            return true;
    }
    return false;
}

/* The end of the label that starts at `text`, or NULL if none does. */
static const char *skip_label(const char *text)
{
    size_t length = strspn(text, "abcdefghijklmnopqrstuvwxyz0123456789-");
    return length && text[0] != '-' && text[length - 1] != '-' ? text + length : NULL;
}

bool check_is_dns_label(const char *text)
{
    return text && strlen(text) <= 63 && str_eq(skip_label(text), "");
}

bool check_is_dns_name(const char *text)
{
    if (!text || strlen(text) > 253)
        return false;
    while ((text = skip_label(text)) && *text == '.')
        text++;
    return str_eq(text, "");
}
