/* The webhook as a program of proto/process.h: its server, and the hooks behind it. */
#pragma once
#include "proto/process.h"

void *webhook_start(const process_t *process, err_t *err);
void webhook_drain(void *arg);
void webhook_destroy(void *arg);
