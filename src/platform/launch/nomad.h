/* Processes of this program as Nomad jobs, through its HTTP API. Every call waits. NOMAD_TOKEN,
   NOMAD_NAMESPACE, NOMAD_REGION, NOMAD_CACERT, NOMAD_CAPATH, NOMAD_TLS_SERVER_NAME,
   NOMAD_CLIENT_CERT and NOMAD_CLIENT_KEY are honoured. */
#pragma once

#include <throng/base.h>

#include <glib.h>

typedef struct nomad_job {
    const char *id, *datacenter, *program;
    /* Nomad fills in ${NOMAD_ADDR_http} and ${NOMAD_ADDR_udp}, if `has_ports`. */
    const char *const *arguments;
    const char *const *environment; /* Names and values, in turn. */
    uint32_t cpu_mhz, memory_mb;
    bool has_ports;
    const char *node_pool; /* NULL for the default one. */
} nomad_job;

/* Nomad does not restart it: whoever orders it decides what follows a failure. It does replace one
   whose machine is lost or drained, whatever it is told, so nomad_list calls that an end. */
bool nomad_start(const char *url, const nomad_job *job, throng_error *error);
/* Ends the job and removes it. One that does not exist is no error. */
bool nomad_stop(const char *url, const char *id, throng_error *error);

/* Calls `found` for each job whose id has this prefix, with why it has ended, or NULL. */
bool nomad_list(const char *url, const char *prefix,
                void (*found)(void *user, const char *id, const char *failure), void *user,
                throng_error *error);
/* The processor that other jobs hold on a pool's machines in a datacenter, whose name may have a *
 * in it. */
bool nomad_measure_others(const char *url, const char *datacenter, const char *node_pool,
                          const char *prefix, double *cpu_mhz, throng_error *error);
