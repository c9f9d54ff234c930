/* Kubernetes quantities, in exact integer arithmetic. */
#include "common/kube/quantity.h"

#include "common/base/text.h"

#include <ctype.h>
#include <inttypes.h>
#include <stdio.h>
#include <string.h>

typedef unsigned __int128 wide_t;

/* Digits past this many are dropped, which rounds the value up. */
#define MOST_DIGITS_VALUE UINT64_C(1000000000000000000)

/* A suffix as powers of ten and of two. */
static bool read_suffix(const char *suffix, int *tens, int *twos)
{
    static const char decimal[] = "num kMGTPE", binary[] = "KMGTPE";
    const char *at;
    int64_t exponent;
    if (!*suffix)
        return true;
    if (!suffix[1] && *suffix != ' ' && (at = strchr(decimal, *suffix))) {
        *tens += 3 * (int)(at - decimal) - 9;
    } else if (str_eq(suffix + 1, "i") && (at = strchr(binary, *suffix))) {
        *twos = 10 * (int)(at - binary + 1);
    } else if (tolower((unsigned char)*suffix) == 'e' &&
               str_to_int(suffix + 1 + (suffix[1] == '+'), &exponent)) {
        *tens += (int)max64(-1000, min64(exponent, 1000));
    } else {
        return false;
    }
    return true;
}

/* The value times 10^`tens`, rounded away from zero. */
static bool parse_scaled(const char *text, int tens, int64_t *result)
{
    if (!text)
        return false;
    bool negative = *text == '-', point = false, digits = false, inexact = false;
    text += *text == '-' || *text == '+';
    wide_t value = 0;
    for (; isdigit((unsigned char)*text) || (*text == '.' && !point); text++) {
        if (*text == '.') {
            point = true;
        } else if (value < MOST_DIGITS_VALUE) {
            value = value * 10 + (*text - '0');
            tens -= point;
            digits = true;
        } else {
            tens += !point;
            inexact |= *text != '0';
        }
    }
    int twos = 0;
    if (!digits || !read_suffix(text, &tens, &twos))
        return false;
    value <<= twos;
    for (; tens > 0 && value <= INT64_MAX; tens--)
        value *= 10;
    for (; tens < 0; tens++, value /= 10)
        inexact |= value % 10 != 0;
    value += inexact;
    if (value > INT64_MAX)
        return false;
    *result = negative ? -(int64_t)value : (int64_t)value;
    return true;
}

static bool json_scaled(const json_t *value, int tens, int64_t *result)
{
    if (!json_is_number(value))
        return parse_scaled(json_string_value(value), tens, result);
    AUTO_STR text =
        json_is_integer(value) ? jx_dump(value) : xasprintf("%.15g", json_real_value(value));
    return parse_scaled(text, tens, result);
}

bool quantity_parse_milli(const char *text, int64_t *milli)
{
    return parse_scaled(text, 3, milli);
}

bool quantity_parse(const char *text, int64_t *whole)
{
    return parse_scaled(text, 0, whole);
}

bool quantity_of_json_milli(const json_t *value, int64_t *milli)
{
    return json_scaled(value, 3, milli);
}

bool quantity_of_json(const json_t *value, int64_t *whole)
{
    return json_scaled(value, 0, whole);
}

quantity_text_t quantity_format_milli(int64_t milli)
{
    quantity_text_t out;
    bool whole = milli % 1000 == 0;
    snprintf(out.text, sizeof out.text, "%" PRId64 "%s", whole ? milli / 1000 : milli,
             whole ? "" : "m");
    return out;
}

quantity_text_t quantity_format_bytes(int64_t bytes)
{
    static const char *const suffixes[] = {"", "Ki", "Mi", "Gi", "Ti", "Pi", "Ei"};
    size_t step = 0;
    for (; bytes && bytes % 1024 == 0 && step + 1 < COUNT_OF(suffixes); step++)
        bytes /= 1024;
    quantity_text_t out;
    snprintf(out.text, sizeof out.text, "%" PRId64 "%s", bytes, suffixes[step]);
    return out;
}
