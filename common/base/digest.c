/* Hashes, base64 and random text. */
#include "common/base/digest.h"

#include <assert.h>
#include <limits.h>
#include <openssl/evp.h>
#include <stdlib.h>
#include <string.h>

static hex_t to_hex(const unsigned char *bytes, size_t size)
{
    static const char digits[] = "0123456789abcdef";
    hex_t hex = {0};
    for (size_t i = 0; i < size; i++) {
        hex.text[2 * i] = digits[bytes[i] >> 4];
        hex.text[2 * i + 1] = digits[bytes[i] & 15];
    }
    return hex;
}

static hex_t digest(const EVP_MD *kind, const void *bytes, size_t size)
{
    unsigned char sum[EVP_MAX_MD_SIZE];
    unsigned length = 0;
    if (!EVP_Digest(bytes, size, sum, &length, kind, NULL))
        abort();
    return to_hex(sum, length);
}

hex_t digest_sha256(const void *bytes, size_t size)
{
    return digest(EVP_sha256(), bytes, size);
}

hex_t digest_md5(const void *bytes, size_t size)
{
    return digest(EVP_md5(), bytes, size);
}

hex_t random_hex(size_t digits)
{
    unsigned char bytes[32];
    assert(digits <= 2 * sizeof bytes);
    arc4random_buf(bytes, sizeof bytes);
    hex_t hex = to_hex(bytes, sizeof bytes);
    hex.text[digits] = '\0';
    return hex;
}

char *base64_encode(const void *bytes, size_t size)
{
    assert(size < INT_MAX / 2);
    char *text = xcalloc((size + 2) / 3 * 4 + 1, 1);
    EVP_EncodeBlock((unsigned char *)text, bytes, (int)size);
    return text;
}

bool base64_decode(const char *text, buf_t *out)
{
    /* OpenSSL takes '-' as the end of the data and would drop the rest. */
    if (!text || strlen(text) > INT_MAX / 2 || strchr(text, '-'))
        return false;
    AUTO_STR bytes = xcalloc(strlen(text) + 4, 1);
    unsigned char *into = (unsigned char *)bytes;
    EVP_ENCODE_CTX *decoder = EVP_ENCODE_CTX_new();
    int size = 0, tail = 0;
    EVP_DecodeInit(decoder);
    bool ok = EVP_DecodeUpdate(decoder, into, &size, (const unsigned char *)text,
                               (int)strlen(text)) >= 0 &&
              EVP_DecodeFinal(decoder, into + size, &tail) >= 0;
    EVP_ENCODE_CTX_free(decoder);
    if (ok)
        buf_add(out, bytes, size + tail);
    return ok;
}
