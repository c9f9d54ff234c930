#include "sparkctl/lib/spark_noise.h"

#include "common/base/text.h"

#include <ctype.h>
#include <string.h>

/* A logged exception's message ends at its first frame. If none comes, the script has taken over.
 */
#define MOST_MESSAGE_LINES 200

/* In `shape`, 9 is any digit. */
static bool has_shape(const char *line, const char *shape)
{
    for (; *shape; shape++, line++)
        if (*shape == '9' ? !isdigit((unsigned char)*line) : *line != *shape)
            return false;
    return true;
}

static bool starts_with_any(const char *line, const char *const *starts)
{
    for (; *starts; starts++)
        if (str_starts(line, *starts))
            return true;
    return false;
}

static bool is_entry(const char *line)
{
    static const char time[] = "99/99/99 99:99:99 ";
    static const char *const levels[] = {"TRACE ", "DEBUG ", "INFO ", "WARN ",
                                         "ERROR ", "FATAL ", NULL};
    if (str_starts(line, "{\"ts\":"))
        return strstr(line, "\"level\":") && strstr(line, "\"logger\":");
    return has_shape(line, time) && starts_with_any(line + strlen(time), levels) &&
           strstr(line, ": ");
}

static bool is_banner(const char *line)
{
    static const char *const starts[] = {"WARNING: Using incubator modules",
                                         "WARNING: package sun.",
                                         "WARNING: An illegal reflective access",
                                         "WARNING: Illegal reflective access",
                                         "WARNING: Please consider reporting this to",
                                         "WARNING: Use --illegal-access",
                                         "WARNING: All illegal access",
                                         "WARNING: A terminally deprecated method",
                                         "WARNING: sun.misc.Unsafe",
                                         "OpenJDK 64-Bit Server VM warning",
                                         "Picked up JAVA_TOOL_OPTIONS",
                                         "Picked up JDK_JAVA_OPTIONS",
                                         "NOTE: Picked up JDK_JAVA_OPTIONS",
                                         "SLF4J",
                                         "Fast start: ",
                                         "Using Spark's default log4j profile",
                                         "Setting default log level to",
                                         "Setting Spark log level to",
                                         "To adjust logging level use",
                                         NULL};
    bool is_copy = (str_starts(line, "Files ") || str_starts(line, "Unpacking an archive ")) &&
                   strstr(line, " from /") && strstr(line, " to /");
    return is_copy || starts_with_any(line, starts);
}

/* A frame of the libraries under a script tells its author nothing. */
static bool is_library_frame(const char *line)
{
    static const char *const starts[] = {"org.apache.", "scala.", "java.",     "jdk.",
                                         "sun.",        "py4j.",  "io.netty.", "io.fabric8.",
                                         "com.google.", NULL};
    return str_starts(line, "\t... ") ||
           (str_starts(line, "\tat ") && starts_with_any(line + strlen("\tat "), starts));
}

/* Such as "java.io.IOException: text". */
static bool names_java_exception(const char *line)
{
    AUTO_STR name = xstrndup(line, strcspn(line, ": \r\n"));
    return starts_with_any(name, (const char *const[]){"java.", "org.", "io.", "scala.", NULL}) &&
           (str_ends(name, "Exception") || str_ends(name, "Error"));
}

static bool continues_entry(noise_t *self, const char *line)
{
    if (self->place == AFTER_OWN)
        return false;
    if (str_starts(line, "\tat ") || str_starts(line, "\t... ")) {
        self->place = IN_JAVA_FRAMES;
        return true;
    }
    if (self->place == IN_EXCEPTION)
        return ++self->message_lines <= MOST_MESSAGE_LINES;
    if (self->place == IN_JAVA_FRAMES && strspn(line, "\r\n") == strlen(line))
        return true;
    bool opens = self->place == AFTER_ENTRY
                     ? names_java_exception(line)
                     : str_starts(line, "Caused by: ") || str_starts(line, "Driver stacktrace:");
    if (opens)
        *self = (noise_t){.has_started = true, .place = IN_EXCEPTION};
    return opens;
}

/* Ivy's errors come after its table, and are shown. */
static bool is_resolving(noise_t *self, const char *line)
{
    if (str_starts(line, ":: loading settings ::"))
        self->is_resolving = true;
    if (str_starts(line, "Exception in thread") || is_entry(line))
        self->is_resolving = false;
    bool was = self->is_resolving;
    if (strstr(line, " artifacts copied, "))
        self->is_resolving = false;
    return was;
}

bool noise_is(noise_t *self, const char *line)
{
    if (!self->has_started && (str_starts(line, "+ ") || str_starts(line, "++ ")))
        return true;
    self->has_started = true;
    if (is_resolving(self, line) || is_banner(line))
        return true;
    if (is_entry(line)) {
        bool has_traceback = *line != '{' && strstr(line, "Traceback (most recent call last):");
        *self = (noise_t){.has_started = true, .place = has_traceback ? IN_EXCEPTION : AFTER_ENTRY};
        return true;
    }
    if (continues_entry(self, line))
        return true;
    self->place = AFTER_OWN;
    return is_library_frame(line);
}

bool noise_is_shutdown(const char *line)
{
    return is_entry(line) && (strstr(line, "shutdown hook") || strstr(line, "Shutdown hook") ||
                              strstr(line, "SparkContext is stopping"));
}
