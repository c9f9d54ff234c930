/* piezo-webhook: defaults and validates resources, customises pods, and keeps its certificate. */
#include "webhook/webhook.h"

int main(int argc, char **argv)
{
    static const program_t program = {
        .role = "webhook",
        .usage = "Usage: piezo-webhook [FLAGS]\n\nServes the admission hooks.",
        .start = webhook_start,
        .drain = webhook_drain,
        .destroy = webhook_destroy,
    };
    return process_main(argc, argv, &program);
}
