#include "common/base/text.h"
#include "sparkctl/lib/spark_noise.h"
#include "tests/unit/unit.h"

#define WARN "30/01/31 06:00:00 WARN TaskSetManager: "

/* A log, and what of it is the script's. */
static const char *const logs[][2] = {
    {"++ id -u\n+ exec tini\nmine\n+ also mine\n", "mine\n+ also mine\n"},
    {"WARNING: Using incubator modules: jdk.incubator.vector\nWARNING: low stock\n",
     "WARNING: low stock\n"},
    {"Fast start: the class archive is not used, because a.jar comes before Spark's jars\nmine\n"
     "Fast start: using 1 of 1 early executors\n",
     "mine\n"},
    {"{\"ts\":\"x\",\"level\":\"INFO\",\"logger\":\"A\"}\n{\"ts\":1}\n", "{\"ts\":1}\n"},
    {"30/01/31 06:00:00 sold 7\n" WARN "x\n\n", "30/01/31 06:00:00 sold 7\n\n"},
    {WARN "x\njava.io.IOException: a\nb\n\tat com.acme.A.b(A.java:1)\nCaused by: c\n\t... 3 more\n"
          "after\n",
     "after\n"},
    {WARN "Lost task: Traceback (most recent call last):\n  File \"a\"\nKeyError: 1\n\n"
          "\tat org.apache.spark.A.b(A.scala:1)\n\nTraceback (most recent call last):\n",
     "Traceback (most recent call last):\n"},
    {"Exception in thread \"main\" java.lang.Error\n\tat org.apache.A.b(A)\n\tat com.acme.A.b(A)\n",
     "Exception in thread \"main\" java.lang.Error\n\tat com.acme.A.b(A)\n"},
    {":: loading settings :: url = a\n\tconfs: [default]\n\t1 artifacts copied, 0 already\nmine\n",
     "mine\n"},
    {":: loading settings :: url = a\nException in thread \"main\" unresolved dependency\n",
     "Exception in thread \"main\" unresolved dependency\n"},
};

TEST_ROWS(only_a_scripts_own_lines_are_kept, COUNT_OF(logs))
{
    noise_t noise = {0};
    AUTO(buf) kept = {0};
    for (const char *at = logs[_i][0]; *at; at = str_until(at, '\n') + 1) {
        AUTO_STR line = xstrndup(at, (size_t)(str_until(at, '\n') - at) + 1);
        if (!noise_is(&noise, line))
            buf_puts(&kept, line);
    }
    ck_assert_str_eq(buf_str(&kept), logs[_i][1]);
}
