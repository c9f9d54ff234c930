/* Leader election on a Lease, by the rules of client-go's elector, so that the two exclude each
 * other. Expiry is timed on our own clock, from when we saw the Lease change. */
#pragma once
#include "common/kube/client.h"

typedef struct lease lease_t;

typedef struct {
    const char *namespace, *name;
    int64_t duration_ms, renew_deadline_ms, retry_ms;
    /* The Lease was taken or renewed: act until this steady time, and no longer. */
    void (*held)(void *arg, int64_t until);
    /* That time has passed, or someone else has the Lease. It is not tried for again. */
    void (*lost)(void *arg);
    void *arg;
} lease_spec_t;

/* The spec's strings must outlive the lease. */
lease_t *lease_new(kube_t *kube, const lease_spec_t *spec);
/* Gives the Lease up, if it is or may become ours, then calls `done` with the spec's argument. */
void lease_release(lease_t *self, void (*done)(void *arg));
void lease_destroy(lease_t **self_p);
