/* What the parts of an application's controller share. application.c is the state machine;
 * the other files each answer one of its questions. */
#pragma once
#include "reconciler/decide/decision.h"

/* In errorMessage, these carry a fact from FAILING to the next state under any CRD. */
#define MARK_TIMEOUT "timed out: "
#define MARK_INFRASTRUCTURE "; an infrastructure failure: "

typedef struct {
    const view_t *view;
    decision_t *out;
    const json_t *spec, *stored; /* `stored` is the status as it was. */
    const char *name;
    const char *id;      /* Of the stored status; empty before the first submission. */
    state_t state;       /* As stored. */
    const pod_t *driver; /* Of that submission, perhaps gone; or NULL. */
} attempt_t;

bool attempt_owns(const attempt_t *self, const pod_t *pod);
/* Sets the new state, and errorMessage, which NULL clears. */
void attempt_move(attempt_t *self, state_t state, const char *error);
const char *attempt_error(const attempt_t *self) NEVER_NULL;

/* Follows the driver of an active application, to a new state if need be. */
void driver_track(attempt_t *self);
/* Brings executorState in line with the pods, for the new state. */
void executors_track(attempt_t *self);
void conditions_set(attempt_t *self, state_t state);
/* Lists the companions for the new state, and shows the UI in status. */
void surroundings_decide(attempt_t *self);

/* The annotation piezo/<name>, or else the flag's value. */
int64_t policy_duration(const json_t *object, const char *name, int64_t flag);
bool policy_switch(const json_t *object, const char *name, bool flag);
/* When a FAILING or SUBMISSION_FAILED application may try again, or 0 if it may not. */
int64_t policy_retry_at(const attempt_t *self);
/* Whether the failure in the stored status is one that costs no attempt. */
bool policy_forgives(const attempt_t *self);
/* When a finished application expires, or 0. */
int64_t policy_expires_at(const attempt_t *self);
/* Whether the pods and the UI stay in this final state. */
bool policy_retains(const attempt_t *self, state_t state);
