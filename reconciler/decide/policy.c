/* Retries, expiry and retention: the spec's fields, the piezo/ annotations and their flags. */
#include "reconciler/decide/attempt.h"

#include "common/base/clock.h"
#include "common/spark/submission_id.h"

#include <stdio.h>
#include <string.h>

#define DEFAULT_INTERVAL_S 5
/* A century: as good as never, and safe to multiply and add. */
#define LONGEST_S (INT64_C(100) * 365 * 24 * 3600)
#define RETRY_INFRASTRUCTURE "retry-infrastructure-failures"

static const char *annotation(const json_t *object, const char *name)
{
    char key[64];
    snprintf(key, sizeof key, "piezo/%s", name);
    return jx_map_str(object, "metadata.annotations", key);
}

int64_t policy_duration(const json_t *object, const char *name, int64_t flag)
{
    const char *text = annotation(object, name);
    int64_t ms = 0;
    return min64(text && str_to_duration(text, &ms) ? ms : flag, LONGEST_S * SECOND_MS);
}

bool policy_switch(const json_t *object, const char *name, bool flag)
{
    const char *text = annotation(object, name);
    return str_eq(text, "true") || (flag && !str_eq(text, "false"));
}

bool policy_forgives(const attempt_t *self)
{
    /* The flag does not override a policy of Never; the application's own annotation does. */
    const char *type = str_or(jx_str(self->spec, "restartPolicy.type"), "Never");
    bool flag = self->view->settings->retry_infrastructure && !str_eq(type, "Never");
    return self->state == STATE_FAILING && strstr(attempt_error(self), MARK_INFRASTRUCTURE) &&
           policy_switch(self->view->object, RETRY_INFRASTRUCTURE, flag);
}

static int64_t after_backoff(const attempt_t *self, const char *since, const char *interval_field,
                             int64_t failures)
{
    int64_t interval = jx_int(jx_get(self->spec, "restartPolicy"), interval_field, 0);
    interval = interval > 0 ? min64(interval, LONGEST_S) : DEFAULT_INTERVAL_S;
    int64_t wait = min64(interval * max64(min64(failures, 1000000), 1), LONGEST_S) * SECOND_MS;
    if (self->view->settings->max_retry_backoff)
        wait = min64(wait, self->view->settings->max_retry_backoff);
    return max64(clock_parse(jx_str(self->stored, since)), 1) + wait;
}

/* Those of this run, the latest included. */
static int64_t failed_submissions(const attempt_t *self)
{
    int before = submission_id_failures(self->id);
    bool known = before >= 0 && before < SUBMISSION_ID_MAX_FAILURES;
    return known ? before + 1 : jx_int(self->stored, "submissionAttempts", 1);
}

int64_t policy_retry_at(const attempt_t *self)
{
    const json_t *policy = jx_get(self->spec, "restartPolicy");
    bool always = str_eq(jx_str(policy, "type"), "Always");
    bool on_failure = str_eq(jx_str(policy, "type"), "OnFailure");
    if (self->state == STATE_SUBMISSION_FAILED) {
        int64_t failures = failed_submissions(self);
        if (!always && !(on_failure && failures <= jx_int(policy, "onSubmissionFailureRetries", 0)))
            return 0;
        return after_backoff(self, "lastSubmissionAttemptTime", "onSubmissionFailureRetryInterval",
                             failures);
    }
    int64_t runs = max64(jx_int(self->stored, "executionAttempts", 1), 1);
    if (!always && !(on_failure && runs <= jx_int(policy, "onFailureRetries", 0)) &&
        !policy_forgives(self))
        return 0;
    return after_backoff(self, "terminationTime", "onFailureRetryInterval",
                         jx_int(self->stored, "failedRuns", runs));
}

int64_t policy_expires_at(const attempt_t *self)
{
    const settings_t *settings = self->view->settings;
    bool has_default =
        settings->default_ttl_seconds > 0 && settings_gate(settings, "DefaultTimeToLive");
    if (!json_is_integer(jx_get(self->spec, "timeToLiveSeconds")) && !has_default)
        return 0;
    int64_t life = jx_int(self->spec, "timeToLiveSeconds", settings->default_ttl_seconds);
    int64_t ended = clock_parse(jx_str(self->stored, "terminationTime"));
    if (life <= 0)
        return 1;
    return ended ? ended + min64(life, LONGEST_S) * SECOND_MS : 0;
}

bool policy_retains(const attempt_t *self, state_t state)
{
    const char *retain =
        str_or(annotation(self->view->object, "retain"), self->view->settings->retain);
    return !str_eq(retain, "never") && !(str_eq(retain, "on-failure") && state == STATE_COMPLETED);
}
