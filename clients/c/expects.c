/* Whether a server's schema has all that this client was built to use. */
#include "c/state.h"

#include <stdio.h>

enum { MOST_GENERATION = UINT16_MAX };

static const schema_field *find_path(const schema *described, const char *path, size_t length)
{
    char type_name[SCHEMA_MAX_NAME + 1];
    size_t at = strcspn(path, ".: \n");
    snprintf(type_name, sizeof type_name, "%.*s", (int)at, path);
    const schema_type *type = schema_find_type(described, type_name);
    const schema_field *field = type ? &type->root : NULL;
    while (field && at < length) {
        size_t name_length = strcspn(path + at + 1, ".: \n");
        field = schema_find_child(field, path + at + 1, name_length);
        at += 1 + name_length;
    }
    return field;
}

static bool add_former_name(schema_field *field, const char *name)
{
    size_t used = field->former_names ? strlen(field->former_names) : 0;
    size_t size = used + strlen(name) + 2;
    if (!memory_try_resize((void *)&field->former_names, used, size, 1))
        return false;
    snprintf(field->former_names + used, size - used, "%s\n", name);
    return true;
}

bool client_read_past(schema *described, cursor *in)
{
    schema_set_generation(described, take_count(in, MOST_GENERATION));
    for (uint32_t left = take_count(in, SCHEMA_MAX_FIELDS); left && !in->failed; left--) {
        char path[(SCHEMA_MAX_DEPTH + 2) * (SCHEMA_MAX_NAME + 1)];
        char name[SCHEMA_MAX_NAME + 1];
        take_text(in, path, sizeof path);
        take_text(in, name, sizeof name);
        schema_field *field = (schema_field *)find_path(described, path, strcspn(path, ": \n"));
        if (!field || !add_former_name(field, name))
            return false;
    }
    return !in->failed;
}

static bool check_steps(throng_client *client)
{
    const char *type = client->expected_steps;
    if (!*type || (client->own.input && strcmp(client->own.input->root.name, type) == 0))
        return true;
    return client_end(client, THRONG_CLIENT_REFUSED,
                      "this client predicts %s, but the server does not; see 'predict' in "
                      "world.yaml",
                      type);
}

void throng_client_expect_steps(throng_client *client, const char *type)
{
    snprintf(client->expected_steps, sizeof client->expected_steps, "%s", type);
    if (client->state == THRONG_CLIENT_PLAYING)
        check_steps(client);
}

bool client_check_expectations(throng_client *client)
{
    const char *word = client->expects + strspn(client->expects, " \n");
    while (*word) {
        int length = (int)strcspn(word, " \n");
        int path_length = (int)strcspn(word, ": \n");
        const schema_field *field = find_path(client->schema, word, path_length);
        if (!field)
            return client_end(client, THRONG_CLIENT_REFUSED,
                              "this client needs %.*s, which the server does not have; update the "
                              "older one",
                              path_length, word);
        const char *actual = schema_field_class(field);
        const char *wanted = word + path_length + 1;
        int wanted_length = length - path_length - 1;
        if (wanted_length > 0 &&
            (strncmp(actual, wanted, wanted_length) != 0 || actual[wanted_length]))
            return client_end(client, THRONG_CLIENT_REFUSED,
                              "this client needs %.*s as %.*s, but the server has it as %s; update "
                              "the older one",
                              path_length, word, wanted_length, wanted, actual);
        word += length;
        word += strspn(word, " \n");
    }
    return check_steps(client);
}
