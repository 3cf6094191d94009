/* Rules that the simulator can take out of the roles, to show that it would notice. */
#pragma once

typedef enum cluster_rule {
    RULE_KEEP_ALL,
    RULE_BATCH_NUMBER, /* A shard takes only the next batch from each source. */
    RULE_COMMIT_FIRST, /* It pushes only what an accepted frame holds. */
    RULE_LATER_TICK,   /* It takes a push only in a later tick than sent it. */
    RULE_TAKE_BACK,    /* It takes back the batches that a closed shard did not take. */
    RULE_ONE_PARCEL,   /* A sender has one unconfirmed parcel for each target. */
    RULE_ASK_MAKER,    /* An id returns only after its maker has been asked. */
    RULE_LAST_HOLDER,  /* A void stream is refilled by the last node that could have written it. */
} cluster_rule;
