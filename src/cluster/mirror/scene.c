#include "cluster/mirror/scene.h"

#include <assert.h>

/* A pace is the mean of about so many speeds. */
enum { PACE_BEATS = 24 };

static uint32_t take_slot(scene *stage)
{
    if (stage->free_slots.count)
        return stage->free_slots.items[--stage->free_slots.count];
    stage->count = MAX(stage->count, 1);
    if (stage->count >= stage->capacity) {
        uint32_t old = stage->capacity;
        stage->capacity = old + old / 2 + 64;
        stage->slots = memory_resize(stage->slots, old, stage->capacity, sizeof(scene_slot));
        stage->stamps = memory_resize(stage->stamps, old, stage->capacity, sizeof(scene_stamps));
        for (int row = 0; row < MOTION_HISTORY; row++)
            stage->motions[row] =
                memory_resize(stage->motions[row], old, stage->capacity, sizeof(motion));
    }
    return stage->count++;
}

static void add_entity(scene *stage, throng_entity *entity)
{
    const schema_type *type = entity->type;
    entity->slot = take_slot(stage);
    scene_slot *slot = &stage->slots[entity->slot];
    *slot = (scene_slot){.entity = entity, .private_beat = stage->beat, .is_new = true};
    slot->scale = type->position ? type->position->scale : 0;
    for (uint32_t index = 0; index < type->root.children.count; index++) {
        access_level access = type->root.children.items[index].access;
        if (access != ACCESS_SERVER && access > slot->most_access)
            slot->most_access = access;
    }
    uint32_t count = scene_word_count(slot);
    slot->wire = memory_new(count * 2, sizeof(uint32_t));
    for (uint32_t index = 0; index < count; index++)
        slot->wire[count + index] = stage->beat;
    stage->stamps[entity->slot] =
        (scene_stamps){.moved_beat = stage->beat,
                       .public_beat = stage->beat,
                       .facing_steps = type->facing ? (uint32_t)type->facing->scale : 1};
}

static void take_word(scene *stage, const throng_entity *entity, uint32_t index)
{
    scene_slot *slot = &stage->slots[entity->slot];
    const schema_word *word = &entity->type->words[index];
    if (word->access == ACCESS_SERVER)
        return;
    uint32_t wire = quantise_word(word, entity->words[index]);
    if (word->field && word->field == entity->type->facing) {
        slot->facing = (uint16_t)wire;
        return;
    }
    index -= HEAD_FIRST_SHARED;
    if (slot->wire[index] == wire)
        return;
    slot->wire[index] = wire;
    slot->wire[scene_word_count(slot) + index] = stage->beat;
    if (word->access == ACCESS_ALL)
        stage->stamps[entity->slot].public_beat = stage->beat;
    else
        slot->private_beat = stage->beat;
}

static void take_entity(scene *stage, throng_entity *entity)
{
    if (!entity->slot)
        add_entity(stage, entity);
    scene_slot *slot = &stage->slots[entity->slot];
    assert(slot->entity == entity);
    slot->position = entity_position(entity);
    const uint64_t deciding = UINT64_C(0xff) << HEAD_INSTANCE | UINT64_C(3) << HEAD_PARENT;
    slot->reclassify = entity->replaced || entity->dirty[0] & deciding;
    const uint64_t unshared = (UINT64_C(1) << HEAD_FIRST_SHARED) - 1;
    for (uint32_t block = 0; block < entity_dirty_blocks(entity); block++) {
        uint64_t bits = entity->replaced ? UINT64_MAX : entity->dirty[block];
        for (bits &= block ? UINT64_MAX : ~unshared; bits; bits &= bits - 1) {
            uint32_t index = block * 64 + (uint32_t)__builtin_ctzll(bits);
            if (index < entity->type->root.words)
                take_word(stage, entity, index);
        }
    }
}

static void empty_slot(scene *stage, uint32_t index)
{
    assert(stage->slots[index].entity);
    free(g_steal_pointer(&stage->slots[index].wire));
    stage->slots[index].entity = NULL;
    *ARRAY_PUSH(stage->emptied) = index;
}

static float squared_gap(throng_vec3 a, throng_vec3 b)
{
    throng_vec3 gap = throng_vec3_sub(a, b);
    return throng_vec3_dot(gap, gap);
}

static void set_velocity(motion *now, throng_vec3 stride)
{
    if (throng_vec3_dot(stride, stride) > (float)INT16_MAX * INT16_MAX / 2)
        stride = (throng_vec3){0};
    now->velocity[0] = (int16_t)quantise_round(stride.x);
    now->velocity[1] = (int16_t)quantise_round(stride.y);
    now->velocity[2] = (int16_t)quantise_round(stride.z);
}

/* Whether it has turned, and gone the way that it now faces. */
static bool is_striding(const scene_slot *slot, const motion *before, throng_vec3 stride)
{
    if (slot->facing == before->facing || stride.z != 0 || before->velocity[2] ||
        slot->entity->type->facing->scale != MOTION_STRIDE_FACINGS)
        return false;
    float facing = (float)slot->facing * (2 * (float)M_PI / MOTION_STRIDE_FACINGS);
    return throng_vec3_dot(stride, throng_vec3_polar(facing, 1)) >
           0.98F * throng_vec3_length(stride);
}

/* The code for a stride takes only a speed from the velocity, so that should be the usual one. */
static void update_pace(scene_slot *slot, motion *now, throng_vec3 stride, float held_speed)
{
    float speed = throng_vec3_length(stride);
    bool is_like = fabsf(speed - slot->pace) < slot->pace * 0.4F;
    slot->paced_beats = is_like ? MIN(slot->paced_beats + 1, PACE_BEATS) : 1;
    slot->pace += (speed - slot->pace) / (float)slot->paced_beats;
    float doubt = slot->paced_beats == PACE_BEATS ? 0.05F : 0.25F;
    if (fabsf(slot->pace - held_speed) > slot->pace * doubt + 1)
        set_velocity(now, throng_vec3_scale(stride, slot->pace / speed));
}

/* Changing a velocity costs bytes. So it changes only when the entity holds a new course for two
   beats, or when the old one predicts worse than standing still would. */
static void update_velocity(scene_slot *slot, motion *now)
{
    throng_vec3 stride = throng_vec3_scale(throng_vec3_sub(slot->position, slot->last_position),
                                           (float)slot->scale * MOTION_VELOCITY_STEPS);
    throng_vec3 held = {now->velocity[0], now->velocity[1], now->velocity[2]};
    float error = squared_gap(stride, held);
    float speed = throng_vec3_dot(stride, stride);
    bool steady = squared_gap(stride, slot->last_stride) < 0.25F;
    slot->last_stride = stride;
    if (!steady && is_striding(slot, now, stride))
        update_pace(slot, now, stride, throng_vec3_length(held));
    else if (error > speed || (error >= 1 && steady))
        set_velocity(now, stride);
}

static void update_motion(scene *stage, uint32_t index)
{
    scene_slot *slot = &stage->slots[index];
    const motion *before = &stage->motions[(stage->beat - 1) % MOTION_HISTORY][index];
    motion now = slot->is_new ? (motion){0} : *before;
    if (!slot->is_new)
        update_velocity(slot, &now);
    slot->last_position = slot->position;
    now.position[0] = quantise_round(slot->position.x * slot->scale);
    now.position[1] = quantise_round(slot->position.y * slot->scale);
    now.position[2] = quantise_round(slot->position.z * slot->scale);
    now.facing = slot->facing;
    if (memcmp(&now, before, sizeof now) != 0)
        stage->stamps[index].moved_beat = stage->beat;
    stage->motions[stage->beat % MOTION_HISTORY][index] = now;
    slot->is_new = false;
}

/* Of an entity that has itself been fetched by now. */
static void prefetch_slot(const scene *stage, const entity_list *entities, uint32_t index)
{
    if (index < entities->count && entities->items[index]->slot)
        prefetch(&stage->slots[entities->items[index]->slot], sizeof(scene_slot));
}

void scene_refresh(scene *stage, const entity_table *table)
{
    stage->beat++;
    for (uint32_t index = 0; index < table->changed.count; index++) {
        throng_entity *entity = entity_in_turn(&table->changed, index);
        prefetch_slot(stage, &table->changed, index + PREFETCH_AHEAD / 2);
        if (entity->standing != ENTITY_GONE && entity->type != &table->schema->builtin)
            take_entity(stage, entity);
        else if (entity->slot)
            empty_slot(stage, entity->slot);
    }
    for (uint32_t index = 1; index < stage->count; index++) {
        if (scene_slot_in_turn(stage, index)->entity)
            update_motion(stage, index);
    }
}

void scene_end_beat(scene *stage)
{
    while (stage->emptied.count)
        *ARRAY_PUSH(stage->free_slots) = stage->emptied.items[--stage->emptied.count];
}

void scene_release(scene *stage)
{
    for (uint32_t index = 0; index < stage->count; index++)
        free(stage->slots[index].wire);
    for (int row = 0; row < MOTION_HISTORY; row++)
        free(stage->motions[row]);
    free(stage->slots);
    free(stage->stamps);
    free(stage->free_slots.items);
    free(stage->emptied.items);
}
