#include "common/base/bucket.h"

#include <math.h>

int64_t bucket_take(bucket_t *self, int64_t now_ms)
{
    if (self->rate <= 0)
        return 0;
    self->spent = fmax(0, self->spent - (double)(now_ms - self->updated) * self->rate / 1000);
    self->updated = now_ms;
    double lacking = self->spent + 1 - fmax(self->size, 1);
    if (lacking > 0)
        return (int64_t)fmin(ceil(lacking * 1000 / self->rate), 3600000);
    self->spent++;
    return 0;
}
