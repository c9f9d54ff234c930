#include "common/kube/splitter.h"

#include <string.h>

#define KEPT_CAPACITY (64 << 10)

/* Hands over what was held plus the bytes from `from` to `to`, without a copy if nothing was. */
static void emit(splitter_t *self, const char *from, const char *to, splitter_fn *fn, void *arg)
{
    raw_t piece = raw_of(from, (size_t)(to - from));
    if (self->piece.size) {
        buf_add(&self->piece, from, (size_t)(to - from));
        piece = raw_of(self->piece.data, self->piece.size);
    }
    if (piece.size)
        fn(arg, piece);
    if (self->piece.capacity > KEPT_CAPACITY)
        buf_destroy(&self->piece);
    buf_truncate(&self->piece, 0);
}

bool splitter_feed_lines(splitter_t *self, const char *data, size_t size, splitter_fn *fn,
                         void *arg)
{
    const char *end = data + size;
    for (const char *stop; (stop = memchr(data, '\n', (size_t)(end - data))); data = stop + 1)
        emit(self, data, stop, fn, arg);
    buf_add(&self->piece, data, (size_t)(end - data));
    return self->piece.size <= SPLITTER_MAX_OBJECT;
}

/* Returns the place just past the next bracket that is not in a string, or NULL. */
static const char *next_bracket(splitter_t *self, const char *at, const char *end)
{
    bool in_string = self->in_string, escaped = self->escaped;
    const char *found = NULL;
    while (at < end && !found) {
        char byte = *at++;
        if (escaped)
            escaped = false;
        else if (byte == '"')
            in_string = !in_string;
        else if (in_string)
            escaped = byte == '\\';
        else if (byte == '{' || byte == '}' || byte == '[' || byte == ']')
            found = at;
    }
    self->in_string = in_string;
    self->escaped = escaped;
    return found;
}

/* The items are the only array at the top of a list. */
bool splitter_feed_list(splitter_t *self, const char *data, size_t size, splitter_fn *fn, void *arg)
{
    const char *end = data + size, *from = data;
    for (const char *at = data; (at = next_bracket(self, at, end));) {
        bool opens = at[-1] == '{' || at[-1] == '[';
        if (opens)
            self->depth++;
        if (self->depth == 2 && at[-1] == '[') {
            buf_add(&self->envelope, from, (size_t)(at - from));
            self->in_items = true;
        } else if (self->in_items && self->depth == 3 && !opens) {
            emit(self, from, at, fn, arg);
        } else if (self->in_items && self->depth <= 3) {
            from = at - 1;
            self->in_items = opens;
        }
        if (!opens && self->depth)
            self->depth--;
    }
    if (!self->in_items || self->depth >= 3)
        buf_add(self->in_items ? &self->piece : &self->envelope, from, (size_t)(end - from));
    return self->piece.size <= SPLITTER_MAX_OBJECT && self->envelope.size <= SPLITTER_MAX_OBJECT;
}

void splitter_destroy(splitter_t *self)
{
    buf_destroy(&self->piece);
    buf_destroy(&self->envelope);
    *self = (splitter_t){0};
}
