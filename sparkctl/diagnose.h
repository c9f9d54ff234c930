/* Works out why an application is where it is. It does no I/O. */
#pragma once
#include "common/base/jx.h"

typedef struct {
    const json_t *app;
    const json_t *pods;   /* Of the present attempt. */
    const json_t *events; /* Of the application and its driver, oldest first. */
    const char *log;      /* The end of the driver's, or NULL. */
} evidence_t;

/* A new object of "summary", a sentence, and the string arrays "findings" and "advice".
 * The application's secrets are masked. */
json_t *diagnose(const evidence_t *evidence);
