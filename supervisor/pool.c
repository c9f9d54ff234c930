#include "supervisor/pool.h"

#include "common/base/file.h"

#include <string.h>

/* A submitter with its JVM, and everything else. */
#define MEMBER_BYTES (INT64_C(384) << 20)
#define RESERVED_BYTES (INT64_C(128) << 20)

int64_t pool_memory_limit(void)
{
    static const char *const files[] = {"/sys/fs/cgroup/memory.max",
                                        "/sys/fs/cgroup/memory/memory.limit_in_bytes"};
    for (size_t i = 0; i < COUNT_OF(files); i++) {
        AUTO(buf) text = {0};
        err_t err;
        int64_t limit = 0;
        if (file_read(files[i], 64, &text, &err) && text.size &&
            str_to_int(str_trim(text.data), &limit))
            return limit;
    }
    return INT64_MAX;
}

int64_t pool_size(const settings_t *settings, int64_t backlog, int64_t memory_limit)
{
    /* --submitters=0 leaves all the work to remote ones. */
    if (settings->submitters == 0)
        return 0;
    int64_t most = min64(settings->max_submitters, (memory_limit - RESERVED_BYTES) / MEMBER_BYTES);
    return max64(settings->submitters, min64(backlog, most));
}
