/* The part of Godot's extension interface that we use, as of Godot 4.4. Godot keeps it stable, and
   declaring it here lets the extension be built where there is no Godot. To compare, see what
   `godot --dump-gdextension-interface` writes. */
#pragma once

#include <stdbool.h>
#include <stdint.h>

/* Godot's own types, which only it may look into. All zeroes is a variant that holds null. */
typedef struct variant {
    uint64_t opaque[3];
} variant;
typedef struct godot_string {
    void *opaque;
} godot_string; /* A String or a StringName. */

typedef enum variant_type {
    VARIANT_NIL = 0,
    VARIANT_BOOL = 1,
    VARIANT_INT = 2,
    VARIANT_FLOAT = 3,
    VARIANT_STRING = 4,
    VARIANT_VECTOR2 = 5,
    VARIANT_VECTOR3 = 9,
    VARIANT_VECTOR4 = 12,
    VARIANT_QUATERNION = 15,
    VARIANT_STRING_NAME = 21,
    VARIANT_OBJECT = 24,
    VARIANT_DICTIONARY = 27,
    VARIANT_ARRAY = 28,
    VARIANT_BYTES = 29,
    VARIANT_INT64S = 31,
    VARIANT_VECTOR4S = 38,
} variant_type;

enum { GODOT_LEVEL_SCENE = 2 };
enum { GODOT_METHOD_NORMAL = 1, GODOT_METHOD_VARARG = 16 };
enum { GODOT_USAGE_DEFAULT = 6, GODOT_USAGE_NIL_IS_VARIANT = 1 << 17 };
enum {
    GODOT_INVALID_ARGUMENT = 2,
    GODOT_TOO_MANY_ARGUMENTS = 3,
    GODOT_TOO_FEW_ARGUMENTS = 4,
    GODOT_INSTANCE_IS_NULL = 5,
};

typedef struct godot_call_error {
    int32_t error, argument, expected;
} godot_call_error;

typedef struct godot_initialization {
    int32_t minimum_level;
    void *user;
    void (*initialize)(void *user, int32_t level);
    void (*deinitialize)(void *user, int32_t level);
} godot_initialization;

typedef struct godot_class {
    bool is_virtual, is_abstract, is_exposed, is_runtime;
    const godot_string *icon_path;
    void *property_and_reference_hooks[11];
    void *(*create)(void *user, bool notifies);
    void (*destroy)(void *user, void *instance);
    void *reload_and_virtual_hooks[4];
    void *user;
} godot_class;

typedef struct godot_property {
    variant_type type;
    const godot_string *name, *class_name;
    uint32_t hint;
    const godot_string *hint_text;
    uint32_t usage;
} godot_property;

typedef struct godot_method {
    const godot_string *name;
    const void *user;
    void (*call)(const void *user, void *instance, const variant *const *arguments, int64_t count,
                 variant *result, godot_call_error *error);
    void *call_by_pointers;
    uint32_t flags;
    bool has_result;
    const godot_property *result;
    int32_t result_metadata;
    uint32_t argument_count;
    void *arguments, *argument_metadata;
    uint32_t default_count;
    void *defaults;
} godot_method;

typedef void godot_function(void);
typedef godot_function *godot_finder(const char *name);
typedef void variant_maker(variant *made, const void *from);
typedef void *variant_opener(const variant *holder);
typedef void godot_destructor(void *value);

/* Each function by the name that Godot gives it, with its result and its parameters. */
#define GODOT_FUNCTIONS(X)                                                                         \
    X(classdb_construct_object2, void *, (const godot_string *))                                   \
    X(classdb_register_extension_class4, void,                                                     \
      (void *, const godot_string *, const godot_string *, const godot_class *))                   \
    X(classdb_register_extension_class_method, void,                                               \
      (void *, const godot_string *, const godot_method *))                                        \
    X(classdb_unregister_extension_class, void, (void *, const godot_string *))                    \
    X(get_variant_from_type_constructor, variant_maker *, (variant_type))                          \
    X(object_set_instance, void, (void *, const godot_string *, void *))                           \
    X(packed_byte_array_operator_index, void *, (void *, int64_t))                                 \
    X(packed_int64_array_operator_index, void *, (void *, int64_t))                                \
    X(packed_vector4_array_operator_index, void *, (void *, int64_t))                              \
    X(string_name_new_with_utf8_chars, void, (godot_string *, const char *))                       \
    X(string_new_with_utf8_chars, void, (godot_string *, const char *))                            \
    X(string_to_utf8_chars, int64_t, (const godot_string *, char *, int64_t))                      \
    X(variant_call, void,                                                                          \
      (const variant *, const godot_string *, const variant *const *, int64_t, variant *,          \
       godot_call_error *))                                                                        \
    X(variant_construct, void,                                                                     \
      (variant_type, variant *, const variant *const *, int32_t, godot_call_error *))              \
    X(variant_destroy, void, (variant *))                                                          \
    X(variant_get, void, (const variant *, const variant *, variant *, bool *))                    \
    X(variant_get_ptr_destructor, godot_destructor *, (variant_type))                              \
    X(variant_get_ptr_internal_getter, variant_opener *, (variant_type))                           \
    X(variant_get_type, variant_type, (const variant *))                                           \
    X(variant_set, void, (variant *, const variant *, const variant *, bool *))                    \
    X(variant_stringify, void, (const variant *, godot_string *))

typedef struct godot_functions {
// NOLINTNEXTLINE(bugprone-macro-parentheses): these are declarations.
#define DECLARE(name, result, parameters) result(*name) parameters;
    GODOT_FUNCTIONS(DECLARE)
#undef DECLARE
} godot_functions;

/* Filled in once, when Godot loads the extension. */
extern godot_functions godot;
