/* Behaviour trees. A tree is constant and shared. All that an agent remembers of it is one word:
   the path to its running action, a byte for each level. So a tree is at most 8 levels deep. */
#pragma once

#include <stdbool.h>
#include <stdint.h>

typedef enum behaviour_status {
    BEHAVIOUR_FAILED,
    BEHAVIOUR_DONE,
    BEHAVIOUR_RUNNING,
} behaviour_status;

typedef enum behaviour_kind {
    BEHAVIOUR_ACTION,
    BEHAVIOUR_SEQUENCE, /* Each child in turn. Fails when one does. */
    BEHAVIOUR_LOOP,     /* A sequence, over and over. Done when a child fails. */
    BEHAVIOUR_PRIORITY, /* The first child that does not fail. Each tick starts from the top. */
} behaviour_kind;

/* `resumed` is true if it returned BEHAVIOUR_RUNNING at the agent's last tick. */
typedef behaviour_status behaviour_action(void *agent, bool resumed);

typedef struct behaviour {
    behaviour_kind kind;
    behaviour_action *act;
    const struct behaviour *const *children; /* Ending with NULL. */
} behaviour;

#define BEHAVIOUR_LEAF(action) (&(const behaviour){BEHAVIOUR_ACTION, (action)})
#define BEHAVIOUR_NODE(kind, ...)                                                                  \
    {                                                                                              \
        BEHAVIOUR_##kind, NULL, (const behaviour *const[])                                         \
        {                                                                                          \
            __VA_ARGS__, NULL                                                                      \
        }                                                                                          \
    }

/* `path` is 0 at first, and again whenever the tree has ended. */
behaviour_status behaviour_tick(const behaviour *node, void *agent, uint64_t *path);
