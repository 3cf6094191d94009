/* A game's types, described. Every value is a run of 32-bit words, which begin as zeroes, or as its
   `initial`.

     bool, integers, enum, float, angle   1 word (2 for 64 bits and for an entity reference)
     position, vector; quaternion         3; 4
     string                               its bytes and a terminator, padded with zeroes
     bytes                                a size, then the bytes
     struct; array                        its fields; its items
     list, map                            a count, then room for every item, unused room zero

   Servers hold exact words. Clients hold wire words: the same layout, quantised. */
#pragma once

#include "base/bytes.h"

#include <throng/base.h>

/* The numbers are part of the protocol. */
typedef enum field_kind {
    FIELD_BOOL,
    FIELD_U8,
    FIELD_U16,
    FIELD_U32,
    FIELD_U64,
    FIELD_I8,
    FIELD_I16,
    FIELD_I32,
    FIELD_I64,
    FIELD_FLOAT,
    FIELD_ANGLE,
    FIELD_POSITION,
    FIELD_VECTOR,
    FIELD_QUATERNION,
    FIELD_ENTITY,
    FIELD_STRING,
    FIELD_BYTES,
    FIELD_ARRAY,
    FIELD_LIST,
    FIELD_MAP,
    FIELD_STRUCT,
    FIELD_ENUM,
    FIELD_KIND_COUNT
} field_kind;

/* A viewer with one access sees the fields of that access and of those before it. */
typedef enum access_level { ACCESS_ALL, ACCESS_GROUP, ACCESS_OWNER, ACCESS_SERVER } access_level;

typedef enum type_role { ROLE_ENTITY, ROLE_INPUT, ROLE_EVENT } type_role;

/* The words that every entity begins with. Clients get only the position and the last three. */
enum {
    HEAD_POSITION = 0,
    HEAD_LAST_INPUT = 3,
    HEAD_INSTANCE = 4,
    HEAD_OWNER = 6,
    HEAD_SEEN_BY = 8,
    HEAD_GROUP = 10,
    HEAD_SESSION = 12,
    HEAD_MIRROR = 14, /* 0 while the player is away. */
    HEAD_VIEW_RADIUS = 15,
    HEAD_MAIL_COUNT = 16,
    HEAD_HANDOFFS = 17,
    HEAD_AT_BORDER = 18, /* Odd if it is. The other bits tell a zone's squares apart. */
    HEAD_TELEPORTS = 19,
    HEAD_PARENT = 20,
    HEAD_WORDS = 22,
    HEAD_FIRST_SHARED = HEAD_TELEPORTS,
};

enum {
    SCHEMA_MAX_NAME = 47,
    SCHEMA_MAX_TYPES = 1024,
    GENERATION_NUMBERS = 2048, /* Of types, that each generation has: see lineage.h. */
    SCHEMA_MAX_FIELDS = 65536, /* In all, counting a struct's each time that it is used. */
    SCHEMA_MAX_DEPTH = 12,
    SCHEMA_MAX_INDEXES = 8, /* Of a table, beside its key and one for its account. */
    SCHEMA_MAX_INDEX_PARTS = 8,
    SCHEMA_MAX_INDEX_BYTES = 512,
    SCHEMA_ACCOUNT_BYTES = 128,
    SCHEMA_MAX_WORDS = 65536,    /* For one entity or event: 256 KiB. */
    SCHEMA_MAX_INPUT_WORDS = 160 /* So that any input fits in one datagram. */
};

typedef struct schema_field {
    char name[SCHEMA_MAX_NAME + 1];
    char type_name[SCHEMA_MAX_NAME + 1]; /* Of a struct or an enum. */
    field_kind kind;
    access_level access;
    uint32_t offset;   /* In words, from the start of the struct or the item that holds it. */
    uint32_t words;    /* Its size. */
    uint32_t capacity; /* Bytes or items. */
    double scale;      /* Wire steps in one unit; for an angle, in one turn. */
    double min, max;
    uint32_t line;
    /* A struct's fields; an enum's values; "item" of an array or list; "key" and "value". */
    ARRAY(struct schema_field) children;
    uint32_t *initial; /* Its words when new, or NULL if no `default` has a say in them. */
    /* On a client: what it was called before, a line each; or NULL. */
    char *former_names;
} schema_field;

/* What one word of a type is part of. */
typedef struct schema_word {
    const schema_field *field; /* NULL in an entity's head. */
    uint32_t part;             /* Its index within that field. */
    access_level access;
} schema_word;

typedef struct schema_type {
    schema_field root; /* A struct, with the type's name. */
    type_role role;
    uint32_t index;
    float radius, view_radius;
    float rate;     /* Of an input: how many a second one player may send, or 0. Not in the hash. */
    bool is_scoped; /* `scope: members`. Not in the hash either. */
    bool is_borrowed; /* Its fields and `words` belong to a type of an earlier generation. */
    const schema_field *position; /* NULL for a type that has no place of its own. */
    const schema_field *facing;   /* Its first angle that all can see, or NULL. */
    schema_word *words;
    uint32_t number; /* What bytes call it: its index, and its schema's generation. */
    uint32_t twin;   /* That of the next generation's type with just the same fields, or 0. */
} schema_type;

/* What became of a type, or of a field or enum value of `owner`, since a world was saved. */
typedef struct schema_change {
    char owner[SCHEMA_MAX_NAME + 1], name[SCHEMA_MAX_NAME + 1];
    char new_name[SCHEMA_MAX_NAME + 1]; /* Empty if it was dropped. */
    bool is_of_table;                   /* It counts only if the name is that of a table's event. */
} schema_change;

typedef struct schema_index_part {
    uint32_t offset; /* Of a column, in words from the start of the row. */
    bool descends;
} schema_index_part;

typedef ARRAY(schema_index_part) schema_index;

typedef struct schema_table {
    char name[SCHEMA_MAX_NAME + 1];
    uint32_t answer; /* The event NAME_answer, whose last field is a row. NAME_page is the next. */
    ARRAY(schema_index) indexes; /* The first is the key. */
    bool has_account;
    uint32_t account_index; /* One that begins with the account whose row it is. */
} schema_table;

/* A designer's table. Only a schema that was parsed has any. */
typedef struct schema_sheet {
    uint32_t row;            /* Among `named`. */
    const schema_field *key; /* Or NULL. */
    uint32_t key_offset;
} schema_sheet;

typedef struct schema {
    char name[SCHEMA_MAX_NAME + 1];
    ARRAY(schema_type) types;
    ARRAY(schema_field) named; /* The enums and structs, each after those that it uses. */
    ARRAY(schema_change) changes;
    ARRAY(schema_table) tables;
    ARRAY(schema_sheet) sheets;
    schema_type builtin; /* A bare head, for entities of Throng's own. */
    uint32_t hash;       /* Of all that generated code depends on. */

    /* Its place among a world's schemas, which comes last: see lineage.h. */
    uint32_t generation;
    uint32_t game_version, tick_us;
    bool undoes;                    /* It is a rollback, to the generation before the last. */
    bool drops_all;                 /* Whatever it cannot hold is meant to be lost. */
    struct schema *earlier, *later; /* It owns the first. */
    /* An old generation has only these bytes and its place, until schema_of_number asks for it. */
    buffer packed;
    void (*unpack)(struct schema *described);
} schema;

/* Derives the rest from name and types. */
void schema_finish(schema *described);
/* The same, given what schema_write makes of it. False if memory runs out. */
bool schema_finish_from(schema *described, cursor written);
void schema_free(schema *described);
/* Frees all but its place among a world's schemas. */
void schema_strip(schema *described);
/* If `lender` has just the same fields, frees those of `type`, which uses the lender's from then
 * on.
 */
void schema_borrow_fields(schema_type *type, const schema_type *lender);

const schema_type *schema_find_type(const schema *described, const char *name);
/* NULL unless there is a type of that index and role. */
const schema_type *schema_type_at(const schema *described, uint64_t index, type_role role);
/* Numbers its types for that generation. */
void schema_set_generation(schema *described, uint32_t generation);
/* This one or an earlier one, that has a type of this number; or NULL. */
const schema *schema_of_number(const schema *described, uint64_t number);
/* The generation after this one, or NULL. */
const schema *schema_next(const schema *described);
/* The type of this number, which may be the builtin one; or NULL. */
const schema_type *schema_type_numbered(const schema *described, uint64_t number);
const schema_field *schema_find_child(const schema_field *field, const char *name, size_t length);

/* The table whose answer or page is the type of this index, or NULL. */
const schema_table *schema_table_of(const schema *described, uint64_t type);
const schema_field *schema_table_row(const schema *described, const schema_table *table);
/* Of a table's name, row, key and indexes. */
uint32_t schema_table_hash(const schema *described, const schema_table *table);
/* Of all that a sheet's generated code depends on. */
uint32_t schema_sheet_hash(const schema *described, const schema_sheet *sheet);

/* The size that a field's kind, capacity and children call for; for a struct, the least. */
uint64_t schema_field_words(const schema_field *field);
uint32_t schema_item_words(const schema_field *collection);
/* Where a collection's item starts, from the start of the collection. */
uint32_t schema_item_offset(const schema_field *collection, uint32_t index);
/* How many items a collection with these words holds. */
uint32_t schema_item_count(const schema_field *collection, const uint32_t *words);
bool schema_is_collection(const schema_field *field);

/* What a client's code sees a field as: "number", "text", "list" and so on. A field can change
   within its class without breaking clients. */
const char *schema_field_class(const schema_field *field);

/* Writes the fields up to that access; and for servers, the tables. */
void schema_write(const schema *described, access_level access, buffer *out);
/* NULL if malformed, or if memory runs out. */
schema *schema_read(cursor *in);
