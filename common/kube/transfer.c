#include "common/kube/transfer.h"

#include "common/base/clock.h"
#include "common/kube/proxy.h"
#include "common/kube/trust.h"
#include "common/process/loop.h"

#include <curl/curl.h>
#include <stdlib.h>
#include <string.h>
#include <sys/queue.h>
#include <sys/socket.h>

#define MAX_BODY (64 << 20)
#define CONNECT_TIMEOUT_MS 10000L
#define SWEEP_DELAY_MS 20

struct transfer {
    transfers_t *pool;
    CURL *easy;
    struct curl_slist *headers;
    transfer_spec_t spec;
    buf_t body;
    bool has_news; /* Whether it is in the pool's list of that name. */
    char error[CURL_ERROR_SIZE];
    TAILQ_ENTRY(transfer) link;
};

typedef struct connection {
    struct event *event;
    LIST_ENTRY(connection) link;
} connection_t;

struct transfers {
    const kube_config_t *config;
    CURLM *multi;
    CURLSH *sessions; /* A resumed TLS session spares both sides the certificates. */
    loop_alarm_t *timer;
    char *base_url;
    struct curl_slist *connect_to;
    bool multiplexes;
    bool received; /* Whether the last call of curl brought data. */
    loop_alarm_t *sweep;
    LIST_HEAD(, connection) connections; /* Those in use. */
    /* curl forbids most calls from its callbacks, so streamed data waits here until it returns. */
    TAILQ_HEAD(, transfer) has_news;
    TAILQ_HEAD(, transfer) spare; /* Setting a handle up costs more than a request. */
};

/* libcurl's LDAP support loads GnuTLS, whose start-up takes 1 MB. GnuTLS skips that for a program
 * with this function, and a libcurl that does use GnuTLS starts it itself. */
int _gnutls_global_init_skip(void);
int _gnutls_global_init_skip(void)
{
    return 1;
}

static void clear_news(transfer_t *self)
{
    if (self->has_news)
        TAILQ_REMOVE(&self->pool->has_news, self, link);
    self->has_news = false;
}

static int status_of(const transfer_t *self)
{
    long status = 0;
    curl_easy_getinfo(self->easy, CURLINFO_RESPONSE_CODE, &status);
    return (int)status;
}

/* curl keeps reusing an HTTP/2 connection that has gone silent, and does not say which one a
 * transfer used. So all are cut, and their transfers end. */
static void cut_connections(transfers_t *pool)
{
    const connection_t *connection = NULL;
    LIST_FOREACH(connection, &pool->connections, link)
        shutdown(event_get_fd(connection->event), SHUT_RDWR);
}

/* curl 7.88 reuses an idle connection that the server has closed, and then tries the next one. It
 * gives up at the sixth, and counts over all the requests that a handle has ever made. */
static bool met_only_closed_connections(const transfer_t *self, CURLcode code)
{
    if (code != CURLE_SEND_ERROR || status_of(self))
        return false;
    long opened = 0;
    curl_easy_getinfo(self->easy, CURLINFO_NUM_CONNECTS, &opened);
    return !opened && !self->pool->multiplexes;
}

static void finish(transfer_t *self, CURLcode code)
{
    if (met_only_closed_connections(self, code)) {
        curl_multi_remove_handle(self->pool->multi, self->easy);
        *self->error = '\0';
        curl_multi_add_handle(self->pool->multi, self->easy);
        return;
    }
    if (code == CURLE_OPERATION_TIMEDOUT && self->pool->multiplexes)
        cut_connections(self->pool);
    curl_off_t retry_after = 0;
    curl_easy_getinfo(self->easy, CURLINFO_RETRY_AFTER, &retry_after);
    AUTO(buf) body = self->body;
    self->body = (buf_t){0};
    AUTO_STR error = code ? xstrdup(str_or(self->error, curl_easy_strerror(code))) : NULL;
    transfer_end_t end = {code ? 0 : status_of(self), error, min64(retry_after, 600) * SECOND_MS,
                          &body};
    char *type = NULL, *url = NULL;
    curl_easy_getinfo(self->easy, CURLINFO_CONTENT_TYPE, &type);
    curl_easy_getinfo(self->easy, CURLINFO_REDIRECT_URL, &url);
    /* Copies, since the callback may destroy the transfer. */
    AUTO_STR content_type = xstrdup(type);
    AUTO_STR location = xstrdup(url);
    end.content_type = content_type;
    end.location = location;
    self->spec.on_end(self->spec.arg, &end);
}

static void deliver_news(transfers_t *pool)
{
    for (transfer_t *self; (self = TAILQ_FIRST(&pool->has_news));) {
        clear_news(self);
        AUTO(buf) data = self->body;
        self->body = (buf_t){0};
        self->spec.on_data(self->spec.arg, data.data, data.size);
    }
}

static void advance_once(transfers_t *pool, curl_socket_t socket, int events)
{
    int count = 0;
    curl_multi_socket_action(pool->multi, socket, events, &count);
    for (;;) {
        deliver_news(pool);
        CURLMsg *message = curl_multi_info_read(pool->multi, &count);
        if (!message)
            return;
        void *self = NULL;
        curl_easy_getinfo(message->easy_handle, CURLINFO_PRIVATE, &self);
        finish(self, message->data.result);
    }
}

/* curl 7.88 can keep HTTP/2 data that it has read until the socket next becomes readable, which
 * may be minutes later. So it is called until it has no more. Since any call may have read from
 * any connection, all of them are tried soon afterwards. */
static void advance(transfers_t *pool, curl_socket_t socket, int events)
{
    for (;;) {
        pool->received = false;
        advance_once(pool, socket, events);
        if (!pool->multiplexes || !pool->received)
            return;
        if (!loop_alarm_is_set(pool->sweep))
            loop_alarm_set(pool->sweep, SWEEP_DELAY_MS);
    }
}

static void on_sweep(void *arg)
{
    const transfers_t *pool = arg;
    const connection_t *connection = NULL;
    LIST_FOREACH(connection, &pool->connections, link)
        event_active(connection->event, EV_READ, 0);
}

static void on_timer(void *arg)
{
    advance(arg, CURL_SOCKET_TIMEOUT, 0);
}

static void on_socket(evutil_socket_t socket, short what, void *arg)
{
    advance(arg, socket,
            (what & EV_READ ? CURL_CSELECT_IN : 0) | (what & EV_WRITE ? CURL_CSELECT_OUT : 0));
}

static int set_timer(CURLM *multi, long delay_ms, void *arg)
{
    transfers_t *pool = arg;
    if (delay_ms < 0)
        loop_alarm_cancel(pool->timer);
    else
        loop_alarm_set(pool->timer, delay_ms);
    return 0;
}

static int watch_socket(CURL *easy, curl_socket_t socket, int what, void *arg, void *known)
{
    transfers_t *pool = arg;
    connection_t *connection = known;
    if (connection) {
        event_free(connection->event);
        LIST_REMOVE(connection, link);
        free(connection);
    }
    if (what == CURL_POLL_REMOVE)
        return 0;
    int events = (what & CURL_POLL_IN ? EV_READ : 0) | (what & CURL_POLL_OUT ? EV_WRITE : 0);
    connection = xcalloc(1, sizeof *connection);
    connection->event =
        event_new(loop_base(), socket, (short)(events | EV_PERSIST), on_socket, pool);
    event_add(connection->event, NULL);
    LIST_INSERT_HEAD(&pool->connections, connection, link);
    curl_multi_assign(pool->multi, socket, connection);
    return 0;
}

/* curl checks the certificate against the URL's host, so that is where tls-server-name goes. */
static void choose_url(transfers_t *pool)
{
    const kube_config_t *config = pool->config;
    char *host = NULL, *url = NULL;
    CURLU *parts = curl_url();
    if (config->server_name && !curl_url_set(parts, CURLUPART_URL, config->server, 0) &&
        !curl_url_get(parts, CURLUPART_HOST, &host, 0) &&
        !curl_url_set(parts, CURLUPART_HOST, config->server_name, 0) &&
        !curl_url_get(parts, CURLUPART_URL, &url, 0)) {
        AUTO_STR route = xasprintf("::%s:", host);
        pool->connect_to = curl_slist_append(NULL, route);
        pool->base_url = xstrndup(url, strlen(url) - (str_ends(url, "/") ? 1 : 0));
    } else {
        pool->base_url = xstrdup(config->server);
    }
    curl_free(host);
    curl_free(url);
    curl_url_cleanup(parts);
}

transfers_t *transfers_new(const kube_config_t *config, int64_t connections, bool multiplexes)
{
    curl_global_init(CURL_GLOBAL_DEFAULT);
    transfers_t *pool = xcalloc(1, sizeof *pool);
    *pool = (transfers_t){config,
                          curl_multi_init(),
                          curl_share_init(),
                          loop_alarm_new(on_timer, pool),
                          .multiplexes = multiplexes,
                          .sweep = loop_alarm_new(on_sweep, pool)};
    TAILQ_INIT(&pool->has_news);
    TAILQ_INIT(&pool->spare);
    choose_url(pool);
    curl_share_setopt(pool->sessions, CURLSHOPT_SHARE, CURL_LOCK_DATA_SSL_SESSION);
    curl_multi_setopt(pool->multi, CURLMOPT_SOCKETFUNCTION, watch_socket);
    curl_multi_setopt(pool->multi, CURLMOPT_SOCKETDATA, pool);
    curl_multi_setopt(pool->multi, CURLMOPT_TIMERFUNCTION, set_timer);
    curl_multi_setopt(pool->multi, CURLMOPT_TIMERDATA, pool);
    curl_multi_setopt(pool->multi, CURLMOPT_MAXCONNECTS, (long)connections);
    return pool;
}

void transfers_destroy(transfers_t **self_p)
{
    transfers_t *pool = TAKE(*self_p);
    if (!pool)
        return;
    for (transfer_t *self; (self = TAILQ_FIRST(&pool->spare)); free(self)) {
        TAILQ_REMOVE(&pool->spare, self, link);
        curl_easy_cleanup(self->easy);
    }
    curl_multi_cleanup(pool->multi);
    curl_share_cleanup(pool->sessions);
    curl_slist_free_all(pool->connect_to);
    loop_alarm_destroy(&pool->timer);
    loop_alarm_destroy(&pool->sweep);
    free(pool->base_url);
    free(pool);
    curl_global_cleanup();
}

static size_t on_bytes(char *data, size_t one, size_t size, void *arg)
{
    transfer_t *self = arg;
    if (self->body.size + size > MAX_BODY)
        return 0;
    buf_add(&self->body, data, size);
    self->pool->received = true;
    if (self->spec.on_data && !self->has_news && status_of(self) / 100 == 2) {
        self->has_news = true;
        TAILQ_INSERT_TAIL(&self->pool->has_news, self, link);
    }
    return size;
}

static void set_pem(CURL *easy, CURLoption option, char *pem)
{
    struct curl_blob blob = {pem, pem ? strlen(pem) : 0, CURL_BLOB_COPY};
    if (pem)
        curl_easy_setopt(easy, option, &blob);
}

/* Go leaves the server's name for a SOCKS proxy to look up, which curl calls socks5h. */
static void set_proxy(CURL *easy, const char *url)
{
    bool is_socks = str_starts(url, "socks5://");
    AUTO_STR remote = is_socks ? xasprintf("socks5h%s", url + strlen("socks5")) : NULL;
    curl_easy_setopt(easy, CURLOPT_PROXY, is_socks ? remote : url);
}

static transfer_t *new_transfer(transfers_t *pool)
{
    const kube_config_t *config = pool->config;
    transfer_t *self = xcalloc(1, sizeof *self);
    CURL *easy = curl_easy_init();
    *self = (transfer_t){pool, easy};
    curl_easy_setopt(easy, CURLOPT_PRIVATE, self);
    curl_easy_setopt(easy, CURLOPT_SHARE, pool->sessions);
    curl_easy_setopt(easy, CURLOPT_WRITEFUNCTION, on_bytes);
    curl_easy_setopt(easy, CURLOPT_WRITEDATA, self);
    curl_easy_setopt(easy, CURLOPT_ERRORBUFFER, self->error);
    curl_easy_setopt(easy, CURLOPT_USERAGENT, "piezo/" PIEZO_VERSION);
    curl_easy_setopt(easy, CURLOPT_HTTP_VERSION, (long)CURL_HTTP_VERSION_1_1);
    curl_easy_setopt(easy, CURLOPT_NOSIGNAL, 1L);
    curl_easy_setopt(easy, CURLOPT_PATH_AS_IS, 1L);
    curl_easy_setopt(easy, CURLOPT_CONNECTTIMEOUT_MS, CONNECT_TIMEOUT_MS);
    curl_easy_setopt(easy, CURLOPT_TCP_KEEPALIVE, 1L);
    curl_easy_setopt(easy, CURLOPT_TCP_KEEPIDLE, 15L);
    curl_easy_setopt(easy, CURLOPT_TCP_KEEPINTVL, 3L);
    curl_easy_setopt(easy, CURLOPT_UPLOAD_BUFFERSIZE, 16384L);
    curl_easy_setopt(easy, CURLOPT_CONNECT_TO, pool->connect_to);
    set_proxy(easy, kube_proxy_for(config));
    curl_easy_setopt(easy, CURLOPT_NOPROXY, "");
    curl_easy_setopt(easy, CURLOPT_SSL_VERIFYPEER, config->insecure ? 0L : 1L);
    curl_easy_setopt(easy, CURLOPT_SSL_VERIFYHOST, config->insecure ? 0L : 2L);
    if (config->ca) {
        curl_easy_setopt(easy, CURLOPT_CAINFO, NULL);
        curl_easy_setopt(easy, CURLOPT_CAPATH, NULL);
    } else {
        trust_system(easy);
    }
    if (pool->multiplexes) {
        curl_easy_setopt(easy, CURLOPT_HTTP_VERSION, (long)CURL_HTTP_VERSION_2TLS);
        curl_easy_setopt(easy, CURLOPT_PIPEWAIT, 1L);
        /* The least that curl allows, since each of thousands of idle watches has its own. */
        curl_easy_setopt(easy, CURLOPT_BUFFERSIZE, 1024L);
    }
    return self;
}

static void add_header(transfer_t *self, const char *start, const char *value)
{
    if (!value)
        return;
    AUTO_STR line = xasprintf("%s%.*s", start, (int)strcspn(value, "\r\n"), value);
    self->headers = curl_slist_append(self->headers, line);
}

static void add_impersonation(transfer_t *self, const json_t *user)
{
    add_header(self, "Impersonate-User: ", str_or(jx_str(user, "as"), NULL));
    add_header(self, "Impersonate-Uid: ", str_or(jx_str(user, "as-uid"), NULL));
    JX_EACH(group, jx_get(user, "as-groups"))
        add_header(self, "Impersonate-Group: ", json_string_value(group));
    JX_MEMBERS(key, values, jx_get(user, "as-user-extra")) {
        AUTO(buf) start = {0};
        buf_puts(&start, "Impersonate-Extra-");
        buf_put_url(&start, key);
        buf_puts(&start, ": ");
        JX_EACH(value, values)
            add_header(self, start.data, json_string_value(value));
    }
}

transfer_t *transfer_start(transfers_t *pool, const transfer_spec_t *spec)
{
    transfer_t *self = TAILQ_FIRST(&pool->spare);
    if (self)
        TAILQ_REMOVE(&pool->spare, self, link);
    else
        self = new_transfer(pool);
    self->spec = *spec;
    *self->error = '\0';

    add_header(self, "Expect:", "");
    add_header(self, "Accept: ", spec->accept);
    add_header(self, "", spec->header);
    add_header(self, "Content-Type: ", spec->body ? spec->content_type : NULL);
    add_header(self, "Authorization: Bearer ", pool->config->token);
    add_impersonation(self, pool->config->impersonate);

    CURL *easy = self->easy;
    AUTO_STR url = xasprintf("%s%s", pool->base_url, spec->path);
    curl_easy_setopt(easy, CURLOPT_URL, url);
    curl_easy_setopt(easy, CURLOPT_HTTPHEADER, self->headers);
    if (spec->body)
        curl_easy_setopt(easy, CURLOPT_POSTFIELDS, spec->body);
    else
        curl_easy_setopt(easy, CURLOPT_HTTPGET, 1L);
    curl_easy_setopt(easy, CURLOPT_CUSTOMREQUEST, spec->method);
    curl_easy_setopt(easy, CURLOPT_TIMEOUT_MS, (long)spec->timeout_ms);
    set_pem(easy, CURLOPT_CAINFO_BLOB, pool->config->ca);
    set_pem(easy, CURLOPT_SSLCERT_BLOB, pool->config->certificate);
    set_pem(easy, CURLOPT_SSLKEY_BLOB, pool->config->key);
    if (spec->is_raw) {
        curl_easy_setopt(easy, CURLOPT_CONNECT_ONLY, 1L);
        curl_easy_setopt(easy, CURLOPT_HTTPPROXYTUNNEL, 1L);
    }
    curl_multi_add_handle(pool->multi, easy);
    return self;
}

void transfer_pause(transfer_t *self, bool paused)
{
    curl_easy_pause(self->easy, paused ? CURLPAUSE_RECV : CURLPAUSE_CONT);
    if (self->has_news)
        loop_alarm_set(self->pool->timer, 0);
}

void transfer_destroy(transfer_t **self_p)
{
    transfer_t *self = TAKE(*self_p);
    if (!self)
        return;
    curl_multi_remove_handle(self->pool->multi, self->easy);
    clear_news(self);
    curl_slist_free_all(TAKE(self->headers));
    buf_destroy(&self->body);
    /* A handle that streamed may hold a pause, which the next request would inherit. */
    if (self->spec.on_data || self->spec.is_raw) {
        curl_easy_cleanup(self->easy);
        free(self);
    } else {
        TAILQ_INSERT_HEAD(&self->pool->spare, self, link);
    }
}

void transfer_put_request(const transfer_t *self, const char *path, buf_t *out)
{
    const char *host = strstr(self->pool->base_url, "://") + 3, *base = str_until(host, '/');
    buf_printf(out, "GET %s%s HTTP/1.1\r\nHost: %.*s\r\nUser-Agent: piezo/" PIEZO_VERSION "\r\n",
               base, path, (int)(base - host), host);
    /* To curl, a header with no value means that none is sent. */
    for (const struct curl_slist *header = self->headers; header; header = header->next)
        if (!str_ends(header->data, ":"))
            buf_printf(out, "%s\r\n", header->data);
}

int transfer_socket(const transfer_t *self)
{
    curl_socket_t socket = CURL_SOCKET_BAD;
    curl_easy_getinfo(self->easy, CURLINFO_ACTIVESOCKET, &socket);
    return socket;
}

int64_t transfer_send(transfer_t *self, const char *data, size_t size)
{
    size_t sent = 0;
    CURLcode code = curl_easy_send(self->easy, data, size, &sent);
    return code == CURLE_AGAIN ? 0 : code ? -1 : (int64_t)sent;
}

int64_t transfer_receive(transfer_t *self, char *data, size_t size)
{
    size_t received = 0;
    CURLcode code = curl_easy_recv(self->easy, data, size, &received);
    return code == CURLE_AGAIN ? 0 : code || !received ? -1 : (int64_t)received;
}
