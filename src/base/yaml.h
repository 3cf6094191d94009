/* Files that people write, as a tree that remembers its lines. Every failure here is
   THRONG_INVALID, and reads "FILE:LINE: what is wrong; the remedy". */
#pragma once

#include <throng/base.h>

enum { YAML_MAX_BYTES = 4 << 20, YAML_MAX_DEPTH = 32, YAML_MAX_VALUES = 500000 };
enum { YAML_MAX_EXPANDED_BYTES = 64 << 20 };

/* A value left blank, as in "key:", or written as null or ~ without quotes, is YAML_BLANK: it reads
   as an empty list or map. */
typedef enum yaml_kind { YAML_BLANK, YAML_TEXT, YAML_LIST, YAML_MAP } yaml_kind;

typedef struct yaml_value {
    yaml_kind kind;
    const char *file;
    uint32_t line;
    const char *key;  /* Its key in the map that holds it; otherwise what to call it in errors. */
    const char *text; /* Never NULL. */
    uint32_t count;   /* Of items, for a list or a map. */
    struct yaml_value **items;
} yaml_value;

/* Return NULL on failure. `file` names the text in errors. Aliases are expanded. */
yaml_value *yaml_read_file(const char *path, throng_error *error);
yaml_value *yaml_read_text(const char *file, const char *text, size_t size, throng_error *error);
void yaml_free(yaml_value *root);

/* The value under `key`, or NULL. `map` may be NULL. */
const yaml_value *yaml_find(const yaml_value *map, const char *key);

/* Returns false. */
__attribute__((format(printf, 3, 4))) bool yaml_fail(const yaml_value *at, throng_error *error,
                                                     const char *format, ...);

/* All of these accept NULL, as yaml_find gives for an absent key, and then leave the result as it
   was: set the default first. Lists of words end with NULL. */
bool yaml_expect(const yaml_value *value, yaml_kind kind, throng_error *error);
/* Refuses a file whose `version` is above `latest`. Call it first: such a file may have any keys.
 */
bool yaml_expect_version(const yaml_value *root, uint32_t latest, throng_error *error);
bool yaml_expect_keys(const yaml_value *map, const char *const *known, throng_error *error);
bool yaml_to_text(const yaml_value *value, const char **result, throng_error *error);
bool yaml_to_bool(const yaml_value *value, bool *result, throng_error *error);
bool yaml_to_number(const yaml_value *value, double low, double high, double *result,
                    throng_error *error);
bool yaml_to_count(const yaml_value *value, uint32_t low, uint32_t high, uint32_t *result,
                   throng_error *error);
bool yaml_to_choice(const yaml_value *value, const char *const *choices, int *result,
                    throng_error *error);
/* A list of exactly `count` numbers. */
bool yaml_to_numbers(const yaml_value *value, uint32_t count, double low, double high,
                     double *results, throng_error *error);
