/* Runs every registered test. */
#include "tests/unit/unit.h"

#include "common/base/text.h"

#include <stdarg.h>
#include <stdlib.h>
#include <string.h>

static SRunner *runner;

void unit_register(const char *file, const TTest *test, int rows)
{
    static const char *current_file;
    static TCase *current_case;
    static char names[256][64];
    static size_t suites;

    if (!str_eq(file, current_file)) {
        if (suites == COUNT_OF(names))
            abort();
        const char *base = strrchr(file, '/') + 1;
        char *name = names[suites++];
        snprintf(name, sizeof names[0], "%.*s", (int)strcspn(base, "."), base);
        Suite *suite = suite_create(name);
        current_file = file;
        current_case = tcase_create(name);
        tcase_set_timeout(current_case, 120);
        suite_add_tcase(suite, current_case);
        if (runner)
            srunner_add_suite(runner, suite);
        else
            runner = srunner_create(suite);
    }
    tcase_add_loop_test(current_case, test, 0, rows);
}

json_t *unit_json(const char *format, ...)
{
    va_list args;
    va_start(args, format);
    AUTO_STR text = xvasprintf(format, args);
    va_end(args);
    for (char *quote = text; (quote = strchr(quote, '\''));)
        *quote = '"';
    json_error_t why;
    json_t *value = json_loads(text, JSON_DECODE_ANY, &why);
    ck_assert_msg(value, "the test's JSON is bad: %s: %.300s", why.text, text);
    return value;
}

void unit_assert_json(const json_t *actual, const char *expected, const char *file, int line)
{
    json_auto_t *wanted = unit_json("%s", expected);
    AUTO_STR got = jx_dump(actual);
    ck_assert_msg(json_equal(actual, wanted), "%s:%d: got %.1500s, expected %.1500s", file, line,
                  got, expected);
}

bool unit_contains(const char *text, const char *part)
{
    return text && strstr(text, part);
}

uint32_t unit_random(uint64_t *state, uint32_t bound)
{
    *state = *state * 6364136223846793005ULL + 1442695040888963407ULL;
    return (uint32_t)(*state >> 33) % bound;
}

int main(void)
{
    srunner_run_all(runner, CK_ENV);
    bool passed = srunner_ntests_run(runner) > 0 && srunner_ntests_failed(runner) == 0;
    srunner_free(runner);
    return passed ? EXIT_SUCCESS : EXIT_FAILURE;
}
