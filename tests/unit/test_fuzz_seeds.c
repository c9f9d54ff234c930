/* Every fuzz target survives its seeds, among which are the inputs that once broke it. */
#include "common/base/file.h"
#include "tests/fuzz/targets.h"
#include "tests/unit/unit.h"

#include <glob.h>
#include <libgen.h>

TEST(every_seed_passes)
{
    glob_t found;
    ck_assert_int_eq(glob("tests/fuzz/seeds/*/*", 0, NULL, &found), 0);
    for (size_t i = 0; i < found.gl_pathc; i++) {
        AUTO(buf) input = {0};
        err_t err;
        ck_assert(file_read(found.gl_pathv[i], 1 << 20, &input, &err));
        fuzz_fn *target = fuzz_target(basename(dirname(found.gl_pathv[i])));
        ck_assert_ptr_nonnull(target);
        target((raw_t){buf_str(&input), input.size});
    }
    globfree(&found);
}
