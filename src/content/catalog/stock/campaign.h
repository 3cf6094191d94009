/* Steering a bag of tasks: submitting them, ending the overdue, trying the failed again, and
   storing each result once. All of its state is in the store, so that it can be resumed. */
#pragma once

#include "content/catalog/catalog.h"
#include "content/catalog/stock/planner.h"

/* Stored as these numbers. */
typedef enum task_state { TASK_WAITING, TASK_SUBMITTED, TASK_STORED, TASK_FAILED } task_state;

typedef struct campaign campaign;

/* The strings must outlive the campaign. */
typedef struct campaign_options {
    const char *system;        /* One of batch_systems. */
    const char *role;          /* Campaigns of different roles may share a data folder. */
    const char *const *extras; /* For batch_open. */
    double time_limit_s;       /* After which a task stops itself, and keeps what it has. */
    double overdue_s;          /* After which it is ended, and tried again. */
} campaign_options;

typedef struct campaign_tally {
    uint32_t resumed, pending, stored, failed, retries, overdue;
    uint64_t added;
} campaign_tally;

/* Takes up the unfinished tasks of the last one here. Returns NULL on failure. */
campaign *campaign_open(catalog *library, const campaign_options *options, throng_error *error);
/* Leaves what is pending to be resumed. */
void campaign_close(campaign *self);

/* Adds a task for each order, and raises the number of workers to the plan's. */
bool campaign_order(campaign *self, const catalog_kind *kind, const stock_plan *plan,
                    throng_error *error);
/* Call every so often until nothing is pending. Tells of failed tasks on standard error. */
bool campaign_step(campaign *self, throng_error *error);
/* Call when nothing is pending. The next order begins another campaign. */
bool campaign_finish(campaign *self, throng_error *error);
campaign_tally campaign_count(const campaign *self);

/* Writes an order's task and submit file, and submits nothing. Returns the latter's path. */
char *campaign_rehearse(campaign *self, const catalog_kind *kind, const stock_order *order,
                        uint32_t index, throng_error *error);
