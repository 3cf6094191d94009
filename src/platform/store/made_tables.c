/* Tables that are made as a component runs. COMPONENT_made_tables lists them, so that a backup and
   a restore can make them too. */
#include "platform/store/engine.h"

void store_create_table(store *kept, const char *name, const char *definition)
{
    g_autofree char *create = g_strdup_printf("CREATE TABLE IF NOT EXISTS %s_made_tables (name "
                                              "TEXT PRIMARY KEY, definition TEXT NOT NULL);"
                                              "CREATE TABLE \"%s\" %s",
                                              kept->component, name, definition);
    g_autofree char *list = g_strdup_printf("INSERT INTO %s_made_tables VALUES ($1, $2) ON "
                                            "CONFLICT (name) DO UPDATE SET definition = $2",
                                            kept->component);
    store_script(kept, create);
    STORE_RUN(kept, list, sql_text(name), sql_text(definition));
}

void store_drop_table(store *kept, const char *name)
{
    g_autofree char *drop = g_strdup_printf("DROP TABLE IF EXISTS \"%s\"", name);
    g_autofree char *unlist =
        g_strdup_printf("DELETE FROM %s_made_tables WHERE name = $1", kept->component);
    store_script(kept, drop);
    STORE_RUN(kept, unlist, sql_text(name));
}

/* A name and then a definition for each. */
static GPtrArray *list_made_tables(store *kept)
{
    GPtrArray *found = g_ptr_array_new_with_free_func(g_free);
    g_autofree char *list = g_strconcat(kept->component, "_made_tables", NULL);
    g_autofree char *select = g_strconcat("SELECT name, definition FROM ", list, NULL);
    if (!store_has_table(kept, list))
        return found;
    for (store_rows *rows = STORE_QUERY(kept, select); store_next(rows);) {
        g_ptr_array_add(found, g_strdup(store_text(rows, 0)));
        g_ptr_array_add(found, g_strdup(store_text(rows, 1)));
    }
    return found;
}

void store_copy_made_tables(store *from, store *to)
{
    g_autoptr(GPtrArray) old = list_made_tables(to);
    g_autoptr(GPtrArray) wanted = list_made_tables(from);
    for (guint index = 0; index < old->len; index += 2)
        store_drop_table(to, old->pdata[index]);
    for (guint index = 0; index < wanted->len; index += 2)
        store_create_table(to, wanted->pdata[index], wanted->pdata[index + 1]);
}
