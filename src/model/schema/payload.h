/* An input, event or row as bytes, and bringing values up from earlier generations of a schema.

     payload := varint number of its type, patch of exact words */
#pragma once

#include "model/schema/convert.h"

typedef ARRAY(uint32_t) word_list;

void payload_write(const schema_type *type, const uint32_t *words, buffer *out);

/* Returns its type in the present schema, and leaves that type's words in `words`. NULL if it is
   malformed, which fails the cursor, or if its type is gone. `fits` may be NULL, and is set to
   false if something was lost that no schema has dropped. */
const schema_type *payload_read(const schema *present, cursor *in, word_list *words, bool *fits);
/* The same, for its type alone. */
const schema_type *payload_type(const schema *present, cursor payload, bool *fits);

/* Carries values to `present`, one at a time. A generation that cannot hold a value is passed over.
 */
typedef struct carrier {
    const schema *present; /* Set these three as needed, and leave the rest zero. */
    GHashTable *tally;     /* As in a conversion. It counts only the last step. */
    /* A value from before a release that was rolled back skips that release. Not for an entity that
       others convert too, since they went through it. */
    bool skips_undone;

    const schema_type *type; /* Of the value. NULL once that is gone. */
    word_list words, spare;
    throng_error misfit; /* The first loss that was not meant. */

    /* Payloads of the last value, or empty: as it was before the game's version rose above
       `version`, and as it was before such a loss. */
    uint32_t version;
    buffer former, unfit;
} carrier;

/* Takes up a value of any generation. False if it is malformed. */
bool carrier_load(carrier *by, cursor *payload);
void carrier_run(carrier *by);
/* Both of those. Writes the payload as it now is or, if it does not fit, as it was. False if it is
   malformed, or its type was dropped. */
bool carrier_rewrite(carrier *by, cursor payload, buffer *out);
void carrier_release(carrier *by);
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(carrier, carrier_release)
