/* CURVE keys, and the check of who may connect. A key file holds a key of 32 bytes as Z85 (40
 * characters) or base64 (44). Any 32 random bytes make a secret key. */
#pragma once
#include "common/base/err.h"

#include <czmq.h>

#define CURVE_REQUIRED                                                                             \
    "tcp without CURVE is refused; give --curve-secret-key-file (sparkctl keygen makes one)"

typedef struct curve curve_t;

/* Empty `server_key_file` and `allowed_keys_file` stand for this side's own public key, so one
 * shared secret key is a whole set-up. The allowed keys are read again for each connection.
 * The strings must outlive it. A process has at most one that listens. */
curve_t *curve_new(const char *secret_key_file, const char *server_key_file,
                   const char *allowed_keys_file, err_t *err);
void curve_destroy(curve_t **self_p);

/* Sets a socket up for `endpoint`. ipc needs no keys; anything else is refused without them. */
bool curve_secure(curve_t *self, zsock_t *socket, const char *endpoint, bool listens, err_t *err);
