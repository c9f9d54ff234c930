/* Hashes, base64 and random text, over OpenSSL. */
#pragma once
#include "common/base/text.h"

typedef struct {
    char text[65]; /* Lower-case hexadecimal. */
} hex_t;

hex_t digest_sha256(const void *bytes, size_t size);
/* Only for names that Kubeflow's operator shortens with it. */
hex_t digest_md5(const void *bytes, size_t size);
/* `digits` (at most 64) random hexadecimal digits. */
hex_t random_hex(size_t digits);

/* The caller frees it. */
char *base64_encode(const void *bytes, size_t size);
/* Appends to `out`. False if `text` is NULL or not base64; white space is allowed. */
bool base64_decode(const char *text, buf_t *out);
