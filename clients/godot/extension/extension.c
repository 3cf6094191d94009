/* What Godot loads. It registers one class, ThrongCore, on which the addon's scripts stand. */
#include "methods.h"

#include <stdlib.h>
#include <string.h>

godot_functions godot;

static void *library;
static godot_string class_name, parent_name;

static void *create(void *user, bool notifies)
{
    (void)user;
    void *object = godot.classdb_construct_object2(&parent_name);
    core *self = calloc(1, sizeof *self);
    if (self) {
        self->client = throng_client_create(NULL, NULL);
        godot.object_set_instance(object, &class_name, self);
    }
    (void)notifies; /* RefCounted does nothing on being told that it is initialized. */
    return object;
}

static void destroy(void *user, void *instance)
{
    (void)user;
    core *self = instance;
    throng_client_destroy(self->client);
    free(self);
}

static variant_type type_for(char letter)
{
    static const char letters[] = "ifsvbl*";
    static const variant_type types[] = {VARIANT_INT,     VARIANT_FLOAT, VARIANT_STRING,
                                         VARIANT_VECTOR3, VARIANT_BYTES, VARIANT_INT64S,
                                         VARIANT_NIL};
    return types[strchr(letters, letter) - letters];
}

static bool take_argument(const variant *whole, variant_type wanted, argument *taken)
{
    variant_type type = variant_type_of(whole);
    *taken = (argument){.whole = whole};
    if (wanted == VARIANT_STRING) {
        taken->text = variant_is_text(whole) ? variant_text(whole) : NULL;
        return taken->text;
    }
    if (type == VARIANT_INT)
        memcpy(&taken->bits, variant_content(whole), sizeof taken->bits);
    if (type == VARIANT_INT || type == VARIANT_FLOAT)
        taken->number = variant_number(whole);
    if (type == VARIANT_VECTOR3)
        memcpy(&taken->vector, variant_content(whole), sizeof taken->vector);
    return wanted == VARIANT_NIL || wanted == type ||
           (wanted == VARIANT_FLOAT && type == VARIANT_INT);
}

static void call(const void *user, void *instance, const variant *const *arguments, int64_t count,
                 variant *result, godot_call_error *error)
{
    const method *called = user;
    core *self = instance;
    int32_t wanted = (int32_t)strlen(called->parameters);
    *error = (godot_call_error){.expected = wanted};
    if (!self || !self->client)
        error->error = GODOT_INSTANCE_IS_NULL;
    else if (count != wanted)
        error->error = count < wanted ? GODOT_TOO_FEW_ARGUMENTS : GODOT_TOO_MANY_ARGUMENTS;

    argument given[MOST_ARGUMENTS] = {0};
    for (int32_t index = 0; index < wanted && !error->error; index++) {
        variant_type type = type_for(called->parameters[index]);
        if (!take_argument(arguments[index], type, &given[index]))
            *error = (godot_call_error){GODOT_INVALID_ARGUMENT, index, (int32_t)type};
    }
    if (!error->error)
        *result = called->run(self, given);
    for (int index = 0; index < MOST_ARGUMENTS; index++)
        free((void *)given[index].text);
}

static void register_method(const method *each)
{
    static const godot_string empty;
    godot_string name = godot_name(each->name);
    uint32_t varies = each->result == VARIANT_NIL ? GODOT_USAGE_NIL_IS_VARIANT : 0;
    godot_property result = {.type = each->result,
                             .name = &empty,
                             .class_name = &empty,
                             .hint_text = &empty,
                             .usage = GODOT_USAGE_DEFAULT | varies};
    /* Godot calls a method of any arity with variants, so one `call` serves for all. */
    godot_method described = {.name = &name,
                              .user = each,
                              .call = call,
                              .flags = GODOT_METHOD_NORMAL | GODOT_METHOD_VARARG,
                              .has_result = true,
                              .result = &result};
    godot.classdb_register_extension_class_method(library, &class_name, &described);
    godot_name_free(name);
}

static void initialize(void *user, int32_t level)
{
    (void)user;
    if (level != GODOT_LEVEL_SCENE)
        return;
    class_name = godot_name("ThrongCore");
    parent_name = godot_name("RefCounted");
    godot_class described = {.is_exposed = true, .create = create, .destroy = destroy};
    godot.classdb_register_extension_class4(library, &class_name, &parent_name, &described);
    for (const method *each = core_methods; each->name; each++)
        register_method(each);
}

static void deinitialize(void *user, int32_t level)
{
    (void)user;
    if (level != GODOT_LEVEL_SCENE)
        return;
    godot.classdb_unregister_extension_class(library, &class_name);
    godot_name_free(class_name);
    godot_name_free(parent_name);
}

/* Named in throng.gdextension. */
THRONG_API bool throng_godot_start(godot_finder *find, void *loaded, godot_initialization *stages);

bool throng_godot_start(godot_finder *find, void *loaded, godot_initialization *stages)
{
    bool has_all = true;
// NOLINTBEGIN(bugprone-macro-parentheses): these are types.
#define FIND(name, result, parameters)                                                             \
    godot.name = (result(*) parameters)find(#name);                                                \
    has_all &= godot.name != NULL;
    // NOLINTEND(bugprone-macro-parentheses)
    GODOT_FUNCTIONS(FIND)
#undef FIND
    library = loaded;
    *stages = (godot_initialization){
        .minimum_level = GODOT_LEVEL_SCENE, .initialize = initialize, .deinitialize = deinitialize};
    return has_all;
}
