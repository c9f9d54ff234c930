/* Faults that tests ask for through the environment. A build without PIEZO_FAULTS has none. */
#pragma once
#include "common/base/mem.h"

#ifdef PIEZO_FAULTS
/* A place to crash, named "<when> <method> <path>". The file $PIEZO_CRASH_FILE holds a count and a
 * glob pattern. That many places that match are passed, by all processes together; at the next,
 * the process empties the file and kills itself. */
void fault_point(const char *when, const char *method, const char *path);
/* What the file $PIEZO_CLOCK_FILE says to add to the wall clock, in milliseconds. */
int64_t fault_clock_step(void);
/* Whether $PIEZO_UNGUARDED asks for submissions that forget an unrecorded driver. */
bool fault_unguarded(void);
#else
#define fault_point(when, method, path) ((void)0)
#define fault_clock_step() 0
#define fault_unguarded() false
#endif
