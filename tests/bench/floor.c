/* The floor: a bare client on libcurl, which shares no code with the operator.
 *
 *   floor URL CA TOKEN CONCURRENCY < SCRIPT
 *
 * Each line of the script is "VERB PATH [BODY]". WATCH holds a watch and discards it. LIST reads
 * every page and parses it. Other lines are writes, in chains that an empty line ends; so many
 * chains run at once. In a body, @A stands for the uid in the answer to the chain's first write,
 * @V for that answer's resourceVersion, and @B for the uid in the second. */
#include <curl/curl.h>
#include <jansson.h>
#include <stdbool.h>
#include <stdlib.h>
#include <string.h>

typedef struct {
    CURL *easy;
    size_t line, step;
    bool watches, lists;
    char found[3][64]; /* For @A, @V and @B. */
    char *answer, *body;
    size_t answer_size;
    FILE *sink;
} chain_t;

static struct {
    char **arguments, **lines;
    size_t line_count, next;
    CURLM *multi;
    struct curl_slist *headers;
    int running;
} all;

static size_t receive(char *data, size_t one, size_t size, void *arg)
{
    chain_t *chain = arg;
    return chain->watches ? size : fwrite(data, 1, size, chain->sink);
}

static char *fill(const chain_t *chain, const char *text)
{
    char *body = NULL;
    size_t size = 0;
    FILE *out = open_memstream(&body, &size);
    for (const char *at; (at = strchr(text, '@')); text = at + 2) {
        fwrite(text, 1, (size_t)(at - text), out);
        fputs(chain->found[at[1] == 'A' ? 0 : at[1] == 'V' ? 1 : 2], out);
    }
    fputs(text, out);
    fclose(out);
    return body;
}

static void send_line(chain_t *chain, const char *page)
{
    char verb[16], path[1024], *url = NULL;
    int body_at = 0;
    if (sscanf(all.lines[chain->line], "%15s %1023s %n", verb, path, &body_at) != 2 ||
        asprintf(&url, "%s%s%s%s", all.arguments[1], path, page ? "&continue=" : "",
                 page ? page : "") < 0)
        exit(2);
    chain->watches = strcmp(verb, "WATCH") == 0;
    chain->lists = strcmp(verb, "LIST") == 0;
    free(chain->body);
    chain->body = fill(chain, all.lines[chain->line] + body_at);
    chain->sink = open_memstream(&chain->answer, &chain->answer_size);
    curl_easy_setopt(chain->easy, CURLOPT_URL, url);
    if (!chain->watches && !chain->lists) {
        curl_easy_setopt(chain->easy, CURLOPT_POSTFIELDS, chain->body);
        curl_easy_setopt(chain->easy, CURLOPT_CUSTOMREQUEST, verb);
    }
    curl_multi_add_handle(all.multi, chain->easy);
    all.running += !chain->watches;
    free(url);
}

static void start_chain(chain_t *chain)
{
    if (all.next >= all.line_count)
        return;
    chain->line = all.next;
    chain->step = 0;
    while (all.next < all.line_count && *all.lines[all.next++] != '\n')
        continue;
    send_line(chain, NULL);
}

static void note(char *out, const char *answer, const char *pattern)
{
    /* An object's own uid comes before those of its owners. */
    const char *at = strstr(answer, pattern);
    if (!at || sscanf(at + strlen(pattern), "%63[^\"]", out) != 1)
        *out = '\0';
}

static void finish(chain_t *chain)
{
    long status = 0;
    curl_easy_getinfo(chain->easy, CURLINFO_RESPONSE_CODE, &status);
    curl_multi_remove_handle(all.multi, chain->easy);
    fclose(chain->sink);
    if (chain->watches && status == 200)
        return; /* The server ends one that falls behind, which only helps the floor. */
    all.running--;
    if (status / 100 != 2) {
        fprintf(stderr, "floor: %.200s: %ld %.500s\n", all.lines[chain->line], status,
                chain->answer);
        exit(1);
    }
    json_auto_t *list =
        chain->lists ? json_loadb(chain->answer, chain->answer_size, 0, NULL) : NULL;
    const char *page =
        json_string_value(json_object_get(json_object_get(list, "metadata"), "continue"));
    if (chain->step < 2)
        note(chain->found[2 * chain->step], chain->answer, "\"uid\":\"");
    if (chain->step++ == 0)
        note(chain->found[1], chain->answer, "\"resourceVersion\":\"");
    free(chain->answer);
    if (page && *page)
        send_line(chain, page);
    else if (++chain->line < all.line_count && *all.lines[chain->line] != '\n')
        send_line(chain, NULL);
    else
        start_chain(chain);
}

static chain_t *new_chain(void)
{
    chain_t *chain = calloc(1, sizeof *chain);
    if (!chain)
        abort();
    chain->easy = curl_easy_init();
    curl_easy_setopt(chain->easy, CURLOPT_PRIVATE, chain);
    curl_easy_setopt(chain->easy, CURLOPT_WRITEDATA, chain);
    curl_easy_setopt(chain->easy, CURLOPT_WRITEFUNCTION, receive);
    curl_easy_setopt(chain->easy, CURLOPT_CAINFO, all.arguments[2]);
    curl_easy_setopt(chain->easy, CURLOPT_HTTPHEADER, all.headers);
    curl_easy_setopt(chain->easy, CURLOPT_HTTP_VERSION, (long)CURL_HTTP_VERSION_1_1);
    return chain;
}

static void read_script(void)
{
    size_t capacity = 0;
    for (char *line = NULL; getline(&line, &(size_t){0}, stdin) > 0; line = NULL) {
        if (all.line_count == capacity) {
            capacity = 2 * capacity + 64;
            all.lines = reallocarray(all.lines, capacity, sizeof(char *));
        }
        all.lines[all.line_count++] = line;
    }
}

int main(int argc, char **argv)
{
    char *authorization = NULL;
    if (argc != 5 || asprintf(&authorization, "Authorization: Bearer %s", argv[3]) < 0)
        return 2;
    all.arguments = argv;
    all.multi = curl_multi_init();
    const char *headers[] = {authorization, "Content-Type: application/json", "Expect:"};
    for (size_t i = 0; i < 3; i++)
        all.headers = curl_slist_append(all.headers, headers[i]);
    read_script();
    while (all.next < all.line_count && all.running < strtol(argv[4], NULL, 10))
        start_chain(new_chain());
    for (int left = 0; all.running > 0;) {
        curl_multi_poll(all.multi, NULL, 0, 1000, NULL);
        curl_multi_perform(all.multi, &left);
        for (CURLMsg *message; (message = curl_multi_info_read(all.multi, &left));) {
            void *chain = NULL;
            curl_easy_getinfo(message->easy_handle, CURLINFO_PRIVATE, &chain);
            finish(chain);
        }
    }
    return 0;
}
