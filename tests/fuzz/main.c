/* libFuzzer's entry point. $PIEZO_FUZZ_TARGET names the target. */
#include "common/base/log.h"
#include "tests/fuzz/targets.h"

#include <stdlib.h>

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size);

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    fuzz_fn *target = fuzz_target(getenv("PIEZO_FUZZ_TARGET"));
    if (!target)
        abort();
    log_configure("fuzz", LEVEL_ERROR, false);
    /* Of the exact size, so that a read past the end is seen. */
    AUTO_STR input = xcalloc(size + 1, 1);
    for (size_t i = 0; i < size; i++)
        input[i] = (char)data[i];
    target((raw_t){input, size});
    return 0;
}
