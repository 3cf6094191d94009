/* Which text is fit to be a name, an account or a reason. It must be UTF-8 already. */
#pragma once

#include <stdbool.h>
#include <stddef.h>

/* Not empty, and with no control characters. */
bool text_is_plain(const char *text, size_t most_bytes);
/* Something of it shows, and it cannot turn round or break the text that it is shown in. */
bool text_is_legible(const char *text);
