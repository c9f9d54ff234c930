/* The objects of a SparkConnect. The caller owns each result. */
#pragma once
#include "common/base/jx.h"

#define CONNECT_ROLE "connect-server"

char *connect_pod_name(const json_t *connect);
json_t *connect_config_map(const json_t *connect);
json_t *connect_service(const json_t *connect);
/* Whatever the spec holds reaches Spark as it is, untouched by the shell and by the kubelet. */
json_t *connect_pod(const json_t *connect);
