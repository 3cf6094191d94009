/* Which character an avatar is, and what its account has been granted. */
#include "cluster/shard/world.h"

static account_visit visit_in(const throng_entity *avatar)
{
    const attachment *attached = entity_attachment(avatar, ATTACHED_VISIT, 0);
    return visit_read(attached ? attachment_bytes(attached) : (cursor){0});
}

void visits_attach(throng_entity *avatar, const account_visit *visit)
{
    buffer bytes = {0};
    visit_write(visit, &bytes);
    entity_attach(avatar, ATTACHED_VISIT, 0, cursor_over(bytes.items, bytes.count));
    free(bytes.items);
}

void visits_take_grants(throng_entity *avatar, cursor grants)
{
    account_visit visit = visit_in(avatar);
    visit_take_grants(grants, &visit);
    visits_attach(avatar, &visit);
}

uint32_t throng_character(const throng_world *world, throng_id avatar)
{
    return throng_account(world, avatar)
               ? character_number(visit_in(table_find(&world->table, avatar)).character)
               : 0;
}

static bool has_line(cursor lines, const char *name)
{
    size_t size = strlen(name);
    while (lines.left) {
        const uint8_t *end = memchr(lines.at, '\n', lines.left);
        cursor line = take_span(&lines, end ? (size_t)(end - lines.at) : lines.left);
        if (line.left == size && memcmp(line.at, name, size) == 0)
            return true;
        take_span(&lines, end != NULL);
    }
    return false;
}

bool throng_has_role(const throng_world *world, throng_id avatar, const char *role)
{
    return has_line(visit_in(table_find(&world->table, avatar)).roles, role);
}

bool throng_has_entitlement(const throng_world *world, throng_id avatar, const char *entitlement)
{
    return has_line(visit_in(table_find(&world->table, avatar)).entitlements, entitlement);
}
