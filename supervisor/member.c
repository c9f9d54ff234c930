#include "supervisor/member.h"

#include "common/base/clock.h"
#include "common/base/log.h"
#include "common/http/metrics.h"
#include "proto/startup.h"

#include <libgen.h>

/* A child that lived this long has started properly, so its back-off is reset. */
#define STABLE_MS (2 * SECOND_MS)
/* Tunes malloc. A JSON tree frees hundreds of small nodes at once, and by default a thread caches
 * only 7 blocks of a size, so the count is raised. Larger blocks are not cached, because free would
 * fill the cache with them for good: calloc and realloc never take from it. Fast bins are off,
 * because their blocks would only be merged again. */
#define MALLOC_TUNABLES                                                                            \
    "glibc.malloc.tcache_count=256:glibc.malloc.tcache_max=128:glibc.malloc.mxfast=0"

static metric_t restarts = {"piezo_child_restarts_total", METRIC_COUNTER,
                            "Child processes that died or hung, and were started again."};

static void plan_restart(member_t *self, const char *why)
{
    self->failures = clock_steady() - self->started > STABLE_MS ? 1 : self->failures + 1;
    int64_t delay = clock_backoff(self->failures, 20, 5 * SECOND_MS);
    log_warn("%s %s; starting it again in %d ms", self->name, why, (int)delay);
    metric_add(&restarts, LABELS("child", self->role), 1);
    loop_alarm_set(self->restart, delay);
}

static void on_end(void *arg, const child_end_t *end)
{
    member_t *self = arg;
    child_destroy(&self->child);
    loop_alarm_cancel(self->watchdog);
    self->heard = self->ready = self->busy = false;
    self->backlog = 0;
    bool fatal = end->exit_code == EXIT_MISCONFIGURED && !self->ever_ready;
    if (self->stopping || fatal) {
        self->fn(self->arg, self, fatal);
        return;
    }
    AUTO_STR why = end->exit_code > 128 ? xasprintf("died of signal %d", end->exit_code - 128)
                                        : xasprintf("ended with status %d", end->exit_code);
    plan_restart(self, why);
}

static void start(void *arg)
{
    member_t *self = arg;
    if (self->stopping) {
        self->fn(self->arg, self, false);
        return;
    }
    err_t err;
    bool first = self->started == 0;
    self->started = self->last_beat = self->idle_since = clock_steady();
    json_auto_t *env =
        json_pack("{s:s}", "GLIBC_TUNABLES", str_or(getenv("GLIBC_TUNABLES"), MALLOC_TUNABLES));
    self->child = child_start(&(child_spec_t){self->argv, env}, on_end, self, &err);
    if (self->child) {
        loop_alarm_set(self->watchdog, self->hang_timeout);
    } else if (first) {
        log_error("%s; Piezo's executables must be in one folder", err.text);
        self->fn(self->arg, self, true);
    } else {
        plan_restart(self, err.text);
    }
}

static void on_silence(void *arg)
{
    member_t *self = arg;
    /* If the supervisor was frozen too, the child's heartbeats may be waiting unread. */
    if (!self->hung) {
        self->hung = true;
        loop_alarm_set(self->watchdog, 250);
        return;
    }
    log_error("%s has been silent for %d s; killing it", self->name,
              (int)((clock_steady() - self->last_beat) / SECOND_MS));
    child_signal(self->child, SIGKILL);
}

member_t *member_new(const char *role, const char *name, const json_t *arguments,
                     int64_t hang_timeout, member_fn *fn, void *arg)
{
    AUTO_STR own_path = realpath("/proc/self/exe", NULL);
    AUTO_STR program =
        own_path ? xasprintf("%s/piezo-%s", dirname(own_path), role) : xasprintf("piezo-%s", role);
    member_t *self = xcalloc(1, sizeof *self);
    *self = (member_t){xstrdup(name), role, .hang_timeout = hang_timeout, .fn = fn, .arg = arg};
    self->argv =
        json_pack("[oo]", json_string_nocheck(program), json_sprintf("--process-name=%s", name));
    json_array_extend(self->argv, (json_t *)arguments);
    self->restart = loop_alarm_new(start, self);
    self->watchdog = loop_alarm_new(on_silence, self);
    loop_alarm_set(self->restart, 0);
    metric_add(&restarts, LABELS("child", role), 0);
    return self;
}

void member_destroy(member_t **self_p)
{
    member_t *self = TAKE(*self_p);
    if (!self)
        return;
    child_destroy(&self->child);
    loop_alarm_destroy(&self->restart);
    loop_alarm_destroy(&self->watchdog);
    json_decref(self->argv);
    free(self->name);
    free(self);
}

bool member_hear(member_t *self, const peer_t *from, const json_t *beat)
{
    if (!self->child || jx_int(beat, "pid", 0) != child_pid(self->child))
        return false;
    self->last_beat = clock_steady();
    if (self->busy)
        self->idle_since = self->last_beat;
    self->peer = *from;
    self->heard = true;
    self->hung = false;
    self->ready = jx_true(beat, "ready");
    self->ever_ready |= self->ready;
    self->busy = jx_true(beat, "busy");
    self->backlog = jx_int(beat, "backlog", 0);
    loop_alarm_set(self->watchdog, self->hang_timeout);
    return true;
}

void member_stop(member_t *self)
{
    if (self->stopping)
        return;
    self->stopping = true;
    if (self->child) {
        if (self->heard && clock_steady() - self->last_beat > SECOND_MS)
            child_signal(self->child, SIGCONT);
        child_signal(self->child, SIGTERM);
    } else {
        loop_alarm_set(self->restart, 0);
    }
}

bool member_is_hung(const member_t *self)
{
    return self->hung || (self->child && clock_steady() - self->last_beat > self->hang_timeout / 2);
}
