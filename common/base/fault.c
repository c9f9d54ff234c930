#include "common/base/fault.h"

#ifdef PIEZO_FAULTS
#include <fcntl.h>
#include <fnmatch.h>
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/file.h>
#include <unistd.h>

/* Returns the open and locked file, or -1. */
static int read_locked(const char *variable, char *text, size_t size)
{
    const char *path = getenv(variable);
    int fd = path ? open(path, O_RDWR | O_CLOEXEC) : -1;
    if (fd < 0 || (flock(fd, LOCK_EX) == 0 && pread(fd, text, size - 1, 0) > 0))
        return fd;
    close(fd);
    return -1;
}

void fault_point(const char *when, const char *method, const char *path)
{
    char text[256] = "", *pattern = NULL;
    int fd = read_locked("PIEZO_CRASH_FILE", text, sizeof text);
    if (fd < 0)
        return;
    long left = strtol(text, &pattern, 10);
    AUTO_STR place = xasprintf(" %s %s %s", when, method, path);
    if (fnmatch(pattern, place, 0) == 0 && ftruncate(fd, 0) == 0) {
        if (left == 0)
            raise(SIGKILL);
        dprintf(fd, "%ld%s", left - 1, pattern);
    }
    close(fd);
}

int64_t fault_clock_step(void)
{
    char text[32] = "";
    int fd = read_locked("PIEZO_CLOCK_FILE", text, sizeof text);
    if (fd >= 0)
        close(fd);
    return strtoll(text, NULL, 10);
}

bool fault_unguarded(void)
{
    return getenv("PIEZO_UNGUARDED") != NULL;
}
#endif
