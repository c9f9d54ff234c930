/* Answers a request for metrics with the supervisor's own and its children's. A child that does
 * not answer within a second is left out. */
#pragma once
#include "common/http/server.h"
#include "supervisor/member.h"

typedef struct scrape scrape_t;

/* Both must outlive it. */
scrape_t *scrape_new(channel_t *control, const struct members *members);
void scrape_destroy(scrape_t **self_p);
void scrape_request(scrape_t *self, http_request_t *request);
void scrape_hear(scrape_t *self, const message_t *metrics);
