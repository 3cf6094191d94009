/* Runs a file of the commands in ../vectors/check.mjs. It needs only the library, so that it builds
   for Windows too. */
#include <throng/client.h>

#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

enum { MOST_WORDS = 64, MOST_BYTES = 2048 };

static bool same(const char *first, const char *second)
{
    return strcmp(first, second) == 0;
}

static size_t from_hex(const char *hex, uint8_t *bytes)
{
    size_t size = strlen(hex) / 2;
    for (size_t index = 0; index < size; index++, hex += 2)
        bytes[index] = (uint8_t)strtoul((char[]){hex[0], hex[1], 0}, NULL, 16);
    return size;
}

static void print_hex(const uint8_t *bytes, size_t size)
{
    putchar('"');
    for (size_t index = 0; index < size; index++)
        printf("%02x", bytes[index]);
    putchar('"');
}

static void print_point(throng_vec3 point)
{
    printf("[%.17g,%.17g,%.17g]", point.x, point.y, point.z);
}

static void print_value(throng_value value);

static void print_parts(throng_value value, bool is_struct)
{
    putchar(is_struct ? '{' : '[');
    for (uint32_t index = 0; index < throng_value_count(value, ""); index++) {
        throng_value item = throng_value_item(value, index);
        throng_value key = throng_value_key(value, index);
        fputs(index ? "," : "", stdout);
        if (is_struct)
            printf("\"%s\":", throng_value_name(item));
        if (key.field) {
            fputs("{\"key\":", stdout);
            print_value(key);
            fputs(",\"value\":", stdout);
        }
        print_value(item);
        fputs(key.field ? "}" : "", stdout);
    }
    putchar(is_struct ? '}' : ']');
}

static void print_value(throng_value value)
{
    const char *class = throng_value_class(value, "");
    throng_vec3 vector = throng_value_vector(value, "");
    if (same(class, "bool"))
        fputs(throng_value_number(value, "") ? "true" : "false", stdout);
    else if (same(class, "number"))
        printf("%.17g", throng_value_number(value, ""));
    else if (same(class, "entity") || same(class, "int64"))
        printf("\"%" PRIu64 "\"", throng_value_id(value, ""));
    else if (same(class, "text") || same(class, "enum"))
        printf("\"%s\"", throng_value_text(value, ""));
    else if (same(class, "bytes"))
        print_hex(throng_value_bytes(value, ""), throng_value_count(value, ""));
    else if (same(class, "vector") || same(class, "quaternion"))
        printf("{\"x\":%.17g,\"y\":%.17g,\"z\":%.17g,\"w\":%.17g}", vector.x, vector.y, vector.z,
               throng_value_number(value, "w"));
    else
        print_parts(value, same(class, "struct"));
}

static void print_typed(throng_value value)
{
    printf("{\"type\":\"%s\",\"fields\":", throng_value_name(value));
    print_value(value);
}

static void print_entities(throng_client *client)
{
    putchar('{');
    for (uint32_t index = 0; index < throng_client_entity_count(client); index++) {
        throng_id id = throng_client_entity_at(client, index);
        printf("%s\"%" PRIu64 "\":", index ? "," : "", id);
        print_typed(throng_client_entity(client, id));
        printf(",\"parent\":\"%" PRIu64 "\",\"teleports\":%" PRIu32 "}",
               throng_client_parent(client, id), throng_client_teleports(client, id));
    }
    putchar('}');
}

static void print_events(throng_client *client)
{
    putchar('[');
    const char *comma = "";
    for (throng_value event; (event = throng_client_next_event(client)).field; comma = ",") {
        fputs(comma, stdout);
        print_typed(event);
        putchar('}');
    }
    putchar(']');
}

static void print_boxes(const throng_geometry *map)
{
    putchar('[');
    for (uint32_t index = 0; throng_geometry_box(map, index); index++) {
        const throng_box *box = throng_geometry_box(map, index);
        printf("%s{\"material\":\"%s\",\"blocks\":%" PRIu32 ",\"min\":", index ? "," : "",
               box->material, box->blocks);
        print_point(box->min);
        fputs(",\"max\":", stdout);
        print_point(box->max);
        putchar('}');
    }
    putchar(']');
}

static void print_look(throng_client *client)
{
    printf("{\"state\":%" PRId32 ",\"reason\":\"%s\",\"avatar\":\"%" PRIu64 "\",\"tick\":%" PRIu64
           ",\"tick_seconds\":%.17g,\"draw_tick\":%.17g,\"server_tick\":%.17g,\"latency_ms\":%.17g,"
           "\"corrections\":%" PRIu64 ",\"redirect\":",
           throng_client_state(client), throng_client_reason(client), throng_client_avatar(client),
           throng_client_tick(client), throng_client_tick_seconds(client),
           throng_client_draw_tick(client), throng_client_server_tick(client),
           throng_client_latency_seconds(client) * 1000,
           throng_client_count(client, THRONG_COUNT_CORRECTIONS));
    const uint8_t *redirect = throng_client_redirect(client);
    print_hex(redirect, redirect ? MOST_BYTES : 0);
    putchar('}');
}

static void print_pose(throng_pose pose)
{
    printf("[%.17g,%.17g,%.17g,%.17g]", pose.position.x, pose.position.y, pose.position.z,
           pose.facing);
}

static bool set(throng_value input, const char *setting)
{
    char path[64];
    int length = (int)strcspn(setting + 2, " ");
    snprintf(path, sizeof path, "%.*s", length, setting + 2);
    const char *text = setting + 2 + length + 1;
    const char *class = throng_value_class(input, path);
    uint8_t bytes[MOST_BYTES];
    if (*setting == 't' && same(class, "bytes"))
        return throng_value_set_bytes(input, path, bytes, (uint32_t)from_hex(text, bytes));
    if (*setting == 't')
        return throng_value_set_id(input, path, strtoull(text, NULL, 10)) ||
               throng_value_set_text(input, path, text);

    double numbers[4];
    char *rest = (char *)text;
    for (int index = 0; index < 4; index++)
        numbers[index] = strtod(rest, &rest);
    if (*setting == 'n')
        return throng_value_set_number(input, path, numbers[0]);
    if (*setting == 'c')
        return throng_value_count(input, path) == numbers[0] ||
               throng_value_set_count(input, path, (uint32_t)numbers[0]);
    throng_value_set_number(throng_value_at(input, path), "w", numbers[3]);
    return throng_value_set_vector(
        input, path, (throng_vec3){(float)numbers[0], (float)numbers[1], (float)numbers[2]});
}

static bool send_input(throng_client *client, char **words)
{
    throng_value input = throng_client_begin_input(client, words[1]);
    bool fits = true;
    for (char **setting = words + 3; *setting; setting++)
        fits = fits && set(input, *setting);
    return fits && throng_client_send_input(client);
}

static int send_steps(throng_client *client, char **words)
{
    int count = 0;
    while (throng_client_step_is_due(client) && send_input(client, words))
        count++;
    return count;
}

static throng_vec3 point_at(char **words)
{
    return (throng_vec3){strtof(words[0], NULL), strtof(words[1], NULL), strtof(words[2], NULL)};
}

static void answer_of_map(const throng_geometry *map, char **words)
{
    if (same(*words, "boxes"))
        print_boxes(map);
    else if (same(*words, "ray"))
        printf("%.17g", throng_geometry_ray(map, point_at(words + 1), point_at(words + 4)));
    else if (same(*words, "move"))
        print_point(throng_geometry_move(map, point_at(words + 1), point_at(words + 4),
                                         strtof(words[7], NULL)));
    else if (throng_geometry_fits(map, point_at(words + 1), strtof(words[4], NULL)))
        fputs("true", stdout);
    else
        fputs("false", stdout);
}

static void answer(throng_client *client, char **words)
{
    uint8_t reply[MOST_BYTES];
    fputs("= ", stdout);
    if (same(*words, "send"))
        fputs(send_input(client, words) ? "true" : "false", stdout);
    else if (same(*words, "steps"))
        printf("%d", send_steps(client, words));
    else if (same(*words, "look"))
        print_look(client);
    else if (same(*words, "entities"))
        print_entities(client);
    else if (same(*words, "events"))
        print_events(client);
    else if (same(*words, "predicted"))
        print_value(throng_client_predicted(client));
    else if (same(*words, "reply"))
        print_hex(reply, throng_client_reply(client, reply));
    else if (same(*words, "pose"))
        print_pose(
            throng_client_pose(client, strtoull(words[1], NULL, 10), strtod(words[2], NULL)));
    else if (same(*words, "drawn"))
        print_pose(throng_client_pose(client, throng_client_avatar(client),
                                      throng_client_draw_tick(client)));
    else
        answer_of_map(throng_client_geometry(client), words);
    putchar('\n');
}

static throng_client *obey(throng_client *client, char **words)
{
    uint8_t payload[MOST_BYTES];
    if (same(*words, "client")) {
        throng_client_destroy(client);
        throng_client_options options = {.size = sizeof options, .expects = words[1]};
        return throng_client_create(&options, NULL);
    }
    if (same(*words, "time"))
        throng_client_set_time(client, strtod(words[1], NULL));
    else if (same(*words, "restart"))
        throng_client_restart(client);
    else if (same(*words, "deliver"))
        throng_client_deliver(client, payload, from_hex(words[1], payload));
    else if (same(*words, "predict"))
        throng_client_expect_steps(client, "step");
    else
        answer(client, words);
    for (throng_value step; (step = throng_client_next_step(client)).field;)
        throng_client_move(client, (throng_vec3){(float)throng_value_number(step, "x")});
    return client;
}

int main(int argc, char **argv)
{
    FILE *file = argc == 2 ? fopen(argv[1], "r") : NULL;
    if (!file)
        return EXIT_FAILURE;
    throng_client *client = NULL;
    for (char line[8192]; fgets(line, sizeof line, file);) {
        char *words[MOST_WORDS] = {strtok(line, "\t\n")};
        for (int index = 1; index < MOST_WORDS - 1; index++)
            words[index] = strtok(NULL, "\t\n");
        client = obey(client, words);
    }
    throng_client_destroy(client);
    return fclose(file);
}
