#include "common/kube/owner.h"

raw_t kube_sole_owner(raw_t object, const kube_kind_t *kind, const char *name)
{
    raw_cursor_t at = raw_enter(raw_get(object, "metadata.ownerReferences"), '[');
    raw_t first, second, owner[4];
    if (!raw_next_item(&at, &first) || raw_next_item(&at, &second))
        return (raw_t){0};
    raw_pick(first, RAW_KEYS("apiVersion", "kind", "name", "uid"), owner);
    bool fits = raw_is(owner[0], kind->api_version) && raw_is(owner[1], kind->kind) &&
                raw_is(owner[2], name);
    return fits ? owner[3] : (raw_t){0};
}
