/* A failure as a kind and a sentence. Whoever decides on the retry logs it, once. */
#pragma once
#include "common/base/mem.h"

typedef enum {
    ERR_NONE,
    ERR_INVALID,   /* The input is wrong: trying again cannot help. */
    ERR_TRANSIENT, /* A passing fault: try again. */
    ERR_SYSTEM,    /* The environment is broken: a file, a socket, a program. */
} err_kind_t;

typedef struct {
    err_kind_t kind;
    char text[2048]; /* Always valid UTF-8. */
} err_t;

/* Both return false, so that `return err_set(...)` ends a function that reports success. */
bool err_set(err_t *err, err_kind_t kind, const char *format, ...) PRINTF_LIKE(3, 4);
/* Puts "context: " in front of the text. */
bool err_wrap(err_t *err, const char *format, ...) PRINTF_LIKE(2, 3);
