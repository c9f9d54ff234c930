#include "reconciler/decide/decision.h"

void decide_connect(const view_t *view, decision_t *out)
{
    decision_start(out, view);
    out->keeps_companions = true;
}
