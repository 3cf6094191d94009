/* Handles for fields. Each keeps its path, and is looked up again in every schema that arrives. */
#include "c/state.h"

#include "base/error.h"

#include <stdio.h>
#include <stdlib.h>

static bool explain_absence(const schema_field *holder, const char *path, const char *name,
                            throng_error *error)
{
    int holder_length = (int)(name - path - 1);
    if (holder->kind != FIELD_STRUCT)
        return error_set(error, THRONG_INVALID, "%.*s is a %s, and has no fields", holder_length,
                         path, schema_field_class(holder));
    char names[400] = "";
    for (uint32_t index = 0; index < holder->children.count; index++) {
        size_t length = strlen(names);
        snprintf(names + length, sizeof names - length, "%s%s", index ? ", " : "",
                 holder->children.items[index].name);
    }
    return error_set(error, THRONG_INVALID, "%.*s has no field '%.*s'; it has %s", holder_length,
                     path, (int)strcspn(name, "."), name, *names ? names : "none");
}

static bool resolve(field_handle *handle, const schema *described, throng_error *error)
{
    const char *path = handle->path;
    *handle = (field_handle){.path = handle->path};
    char type_name[SCHEMA_MAX_NAME + 2];
    const char *rest = path + strcspn(path, ".");
    snprintf(type_name, sizeof type_name, "%.*s", (int)(rest - path), path);
    const schema_type *type = schema_find_type(described, type_name);
    if (!type)
        return error_set(error, THRONG_INVALID, "the server has no type '%s'", type_name);

    const schema_field *field = &type->root;
    while (*rest) {
        const char *name = rest + 1;
        rest = name + strcspn(name, ".");
        const schema_field *child = schema_find_child(field, name, (size_t)(rest - name));
        if (!child || field->kind != FIELD_STRUCT)
            return explain_absence(field, path, name, error);
        handle->offset += child->offset;
        field = child;
    }
    handle->root = &type->root;
    handle->field = field;
    return true;
}

bool fields_resolve(throng_client *client)
{
    bool all = true;
    throng_error error;
    for (uint32_t index = 0; index < client->fields.count; index++)
        all = resolve(&client->fields.items[index], client->schema, &error) && all;
    return all || client_end(client, THRONG_CLIENT_REFUSED, "%s", error.message);
}

void fields_release(throng_client *client)
{
    for (uint32_t index = 0; index < client->fields.count; index++)
        free(client->fields.items[index].path);
    free(client->fields.items);
}

throng_field throng_client_field(throng_client *client, const char *path, throng_error *error)
{
    for (uint32_t index = 0; index < client->fields.count; index++) {
        if (strcmp(client->fields.items[index].path, path) == 0)
            return index + 1;
    }
    size_t size = strlen(path) + 1;
    field_handle handle = {.path = memory_try_new(size, 1)};
    if (!handle.path || !ARRAY_TRY_RESERVE(client->fields, client->fields.count + 1)) {
        free(handle.path);
        return error_set(error, THRONG_NO_MEMORY, "out of memory");
    }
    memcpy(handle.path, path, size);
    if (client->schema && !resolve(&handle, client->schema, error)) {
        free(handle.path);
        return 0;
    }
    *ARRAY_PUSH(client->fields) = handle;
    return client->fields.count;
}

static bool is_of_earlier_schema(const throng_client *client, const schema_field *root)
{
    for (const schema *each = client->schema->earlier; each; each = each->earlier) {
        const schema_type *type = schema_find_type(each, root->name);
        if (type && &type->root == root)
            return true;
    }
    return false;
}

throng_value throng_client_read(const throng_client *client, throng_value value, throng_field field)
{
    if (!value.field || field - 1 >= client->fields.count)
        return (throng_value){0};
    const field_handle *handle = &client->fields.items[field - 1];
    if (value.field == handle->root)
        return (throng_value){.field = handle->field, .words = value.words + handle->offset};
    /* The predicted fields lie in an order of their own, and so may an earlier schema's. */
    const schema_field *root = value.field;
    if (!handle->root || strcmp(root->name, handle->root->name) != 0 ||
        (root != &client->own.layout && !is_of_earlier_schema(client, root)))
        return (throng_value){0};
    const char *rest = handle->path + strlen(root->name);
    return throng_value_at(value, rest + (*rest == '.'));
}
