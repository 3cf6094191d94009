/* Copies SQLite's log into the database on another thread. A thousand scattered pages take the disk
   some 50 ms, which SQLite would spend inside whichever commit came next. */
#pragma once

#include <sqlite3.h>

typedef struct checkpointer checkpointer;

checkpointer *checkpointer_attach(sqlite3 *connection);
/* Call before the connection closes. Accepts NULL. */
void checkpointer_free(checkpointer *self);
