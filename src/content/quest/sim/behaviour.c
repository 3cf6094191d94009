#include "content/quest/sim/behaviour.h"

/* Only the child that was running gets its part of the path back. */
static behaviour_status tick_child(const behaviour *node, uint32_t child, void *agent,
                                   uint64_t path_before, uint64_t *path)
{
    uint64_t below = (path_before & 0xff) == child + 1 ? path_before >> 8 : 0;
    behaviour_status status = behaviour_tick(node->children[child], agent, &below);
    *path = status == BEHAVIOUR_RUNNING ? below << 8 | (child + 1) : 0;
    return status;
}

static behaviour_status tick_sequence(const behaviour *node, void *agent, uint64_t *path)
{
    behaviour_status status = BEHAVIOUR_DONE;
    uint32_t child = *path ? (*path & 0xff) - 1 : 0;
    for (; status == BEHAVIOUR_DONE && node->children[child]; child++)
        status = tick_child(node, child, agent, *path, path);
    return status;
}

behaviour_status behaviour_tick(const behaviour *node, void *agent, uint64_t *path)
{
    behaviour_status status = BEHAVIOUR_FAILED;
    uint64_t before = *path;
    switch (node->kind) {
    case BEHAVIOUR_ACTION:
        status = node->act(agent, before != 0);
        *path = status == BEHAVIOUR_RUNNING;
        break;
    case BEHAVIOUR_SEQUENCE:
        status = tick_sequence(node, agent, path);
        break;
    case BEHAVIOUR_LOOP:
        do {
            status = tick_sequence(node, agent, path);
        } while (status == BEHAVIOUR_DONE);
        status = status == BEHAVIOUR_FAILED ? BEHAVIOUR_DONE : status;
        break;
    case BEHAVIOUR_PRIORITY:
        for (uint32_t child = 0; status == BEHAVIOUR_FAILED && node->children[child]; child++)
            status = tick_child(node, child, agent, before, path);
        break;
    }
    return status;
}
