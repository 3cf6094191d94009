#include "overlay/scene.h"

#include "overlay/qhull.h"

#include <stdlib.h>

static void count_message(void *context, uint32_t recipient, const throng_overlay_message *message)
{
    (void)message;
    ((scene *)context)->heard[recipient]++;
}

scene *scene_new(uint32_t nodes, uint64_t seed)
{
    scene *self = memory_new(1, sizeof *self);
    self->random = random_stream(seed, 99);
    latency_make_plane(&self->latency, seed);
    self->swarm.latency = &self->latency;
    self->swarm.seed = seed;
    self->swarm.world_size = SCENE_SIZE;
    self->swarm.view = SCENE_VIEW;
    self->swarm.deliver = count_message;
    self->swarm.context = self;
    swarm_open(&self->swarm, nodes);
    return self;
}

void scene_free(scene *self)
{
    swarm_close(&self->swarm);
    latency_free(&self->latency);
    free(self);
}

void scene_add(scene *self, uint32_t index, point place)
{
    swarm_start(&self->swarm, index, place);
    if (index != 0)
        swarm_join(&self->swarm, index, 0);
}

point scene_any_place(scene *self)
{
    point unit = crowd_draw(&(crowd){0}, &self->random);
    return (point){unit.x * SCENE_SIZE, unit.y * SCENE_SIZE};
}

scene *scene_settled(uint32_t peers, uint64_t seed)
{
    scene *self = scene_new(peers, seed);
    for (uint32_t index = 0; index < peers; index++)
        scene_add(self, index, scene_any_place(self));
    swarm_run(&self->swarm, 10000);
    return self;
}

uint32_t count_wrong_rings(const swarm *world)
{
    site *sites = memory_new(world->count, sizeof *sites);
    const throng_overlay **peers = memory_new(world->count, sizeof *peers);
    uint32_t count = 0;
    for (uint32_t index = 0; index < world->count; index++) {
        if (world->nodes[index].peer) {
            peers[count] = world->nodes[index].peer;
            sites[count++] = world->nodes[index].peer->site;
        }
    }
    bool *joined = qhull_neighbours(sites, count);
    uint32_t wrong = 0;
    for (uint32_t index = 0; index < count; index++) {
        uint32_t expected = 0;
        uint32_t agreed = 0;
        for (uint32_t other = 0; other < count; other++) {
            if (!joined[index * count + other])
                continue;
            const contact *known = contacts_find(&peers[index]->contacts, peers[other]->id);
            expected++;
            agreed += known && known->neighbour;
        }
        wrong += agreed != expected || peers[index]->contacts.ring.count != expected;
    }
    free(joined);
    free(peers);
    free(sites);
    return wrong;
}
