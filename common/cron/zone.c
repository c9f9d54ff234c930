/* The file format is RFC 8536's. Only its 64-bit part is read. */
#include "common/cron/zone.h"

#include "common/base/file.h"
#include "common/cron/zone_rule.h"

#include <ctype.h>
#include <limits.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

enum {
    HEADER_SIZE = 44,
    TYPE_SIZE = 6,
    MAX_OFFSET = 26 * 3600,
    MAX_FILE_SIZE = 1 << 20,
    MAX_NAME = 100
};

struct zone {
    zone_t *next;
    char *path, *file;
    /* Into `file`: `count` times of change, the type that each begins, and the types. */
    const uint8_t *times, *type_indexes, *types;
    size_t count;
    bool has_rule;
    zone_rule_t rule;
};

typedef struct {
    size_t utc_flags, standard_flags, leaps, times, types, letters;
} counts_t;

static const zone_t utc = {.has_rule = true};
static zone_t *loaded;

static uint64_t big_endian(const uint8_t *bytes, size_t size)
{
    uint64_t value = 0;
    for (size_t i = 0; i < size; i++)
        value = value << 8 | bytes[i];
    return value;
}

/* Returns the size of the header and its data, or 0 if `available` bytes do not hold them. */
static size_t read_header(const uint8_t *at, size_t available, size_t time_size, counts_t *counts)
{
    if (available < HEADER_SIZE || memcmp(at, "TZif", 4) != 0)
        return 0;
    *counts = (counts_t){big_endian(at + 20, 4), big_endian(at + 24, 4), big_endian(at + 28, 4),
                         big_endian(at + 32, 4), big_endian(at + 36, 4), big_endian(at + 40, 4)};
    size_t size = HEADER_SIZE + counts->times * (time_size + 1) + counts->types * TYPE_SIZE +
                  counts->letters + counts->leaps * (time_size + 4) + counts->standard_flags +
                  counts->utc_flags;
    return size <= available ? size : 0;
}

static int offset_of(const zone_t *self, size_t type)
{
    return (int32_t)big_endian(self->types + TYPE_SIZE * type, 4);
}

static bool parse(zone_t *self, buf_t *file)
{
    const uint8_t *bytes = (const uint8_t *)buf_str(file);
    counts_t counts;
    size_t first = read_header(bytes, file->size, 4, &counts);
    size_t second = first ? read_header(bytes + first, file->size - first, 8, &counts) : 0;
    /* A zone with leap seconds does not count in Unix time. */
    if (!second || !counts.types || counts.leaps)
        return false;
    self->count = counts.times;
    self->times = bytes + first + HEADER_SIZE;
    self->type_indexes = self->times + 8 * self->count;
    self->types = self->type_indexes + self->count;
    for (size_t i = 0; i < self->count; i++)
        if (self->type_indexes[i] >= counts.types)
            return false;
    for (size_t type = 0; type < counts.types; type++)
        if (offset_of(self, type) < -MAX_OFFSET || offset_of(self, type) > MAX_OFFSET)
            return false;
    const char *footer = str_trim(file->data + first + second);
    self->has_rule = *footer;
    return !self->has_rule || zone_rule_parse(footer, &self->rule);
}

zone_t *zone_read(buf_t *file)
{
    zone_t zone = {0};
    if (!parse(&zone, file))
        return NULL;
    zone.file = buf_take(file);
    return xmemdup(&zone, sizeof zone);
}

void zone_destroy(zone_t **self_p)
{
    zone_t *self = TAKE(*self_p);
    if (self)
        free(self->file);
    free(self);
}

static const zone_t *load(const char *path)
{
    for (const zone_t *zone = loaded; zone; zone = zone->next)
        if (str_eq(zone->path, path))
            return zone;
    AUTO(buf) file = {0};
    err_t unused;
    zone_t *zone = file_read(path, MAX_FILE_SIZE, &file, &unused) ? zone_read(&file) : NULL;
    if (!zone)
        return NULL;
    zone->path = xstrdup(path);
    zone->next = loaded;
    return loaded = zone;
}

static const char *folder(void)
{
    return str_or(getenv("TZDIR"), "/usr/share/zoneinfo");
}

/* A tenant's name must not leave the folder, and one file must not have endless names. */
static const zone_t *load_named(const char *name)
{
    if (strlen(name) > MAX_NAME || *name == '/' || strstr(name, "//"))
        return NULL;
    for (const char *at = name; *at; at++)
        if (!isalnum((unsigned char)*at) && !strchr("/_+-", *at))
            return NULL;
    AUTO_STR path = xasprintf("%s/%s", folder(), name);
    return load(path);
}

static const zone_t *local(void)
{
    const char *name = getenv("TZ");
    name = name ? name + (*name == ':') : "/etc/localtime";
    const zone_t *zone = *name == '/' ? load(name) : load_named(name);
    return zone ? zone : &utc;
}

const char *zone_local_name(void)
{
    static char resolved[PATH_MAX];
    const zone_t *zone = local();
    if (zone == &utc)
        return "UTC";
    if (str_starts(zone->path, folder()))
        return zone->path + strlen(folder()) + 1;
    const char *inside = realpath(zone->path, resolved) ? strstr(resolved, "/zoneinfo/") : NULL;
    if (inside && load_named(inside + strlen("/zoneinfo/")))
        return inside + strlen("/zoneinfo/");
    int64_t until;
    return zone_offset(zone, 0, &until) == 0 && until == INT64_MAX ? "UTC" : "Local";
}

const zone_t *zone_find(const char *name, err_t *err)
{
    if (str_empty(name) || str_eq(name, "Local"))
        return local();
    const zone_t *zone = str_eq(name, "UTC") ? &utc : load_named(name);
    if (!zone && access(folder(), F_OK) != 0)
        err_set(err, ERR_SYSTEM, "the operator has no time zone data in %s; install tzdata",
                folder());
    else if (!zone)
        err_set(err, ERR_INVALID,
                "unknown time zone \"%.100s\"; use an IANA name such as Europe/Paris, UTC or Local",
                name);
    return zone;
}

static int64_t change_time(const zone_t *self, size_t index)
{
    return (int64_t)big_endian(self->times + 8 * index, 8);
}

int zone_offset(const zone_t *self, int64_t at, int64_t *until)
{
    size_t passed = 0;
    for (size_t end = self->count; passed < end;) {
        size_t middle = (passed + end) / 2;
        if (change_time(self, middle) <= at)
            passed = middle + 1;
        else
            end = middle;
    }
    if (passed == self->count && self->has_rule)
        return zone_rule_offset(&self->rule, at, until);
    *until = passed < self->count ? change_time(self, passed) : INT64_MAX;
    return offset_of(self, passed ? self->type_indexes[passed - 1] : 0);
}
