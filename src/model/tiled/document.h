/* One of Tiled's files, XML or JSON, as a tree that remembers its lines.

   The tree has the shape of the XML. An element is a YAML_MAP whose key is its tag, whose text is
   its content, and whose items are its attributes and then its children, so keys repeat. JSON is
   brought to that shape. Tiles that are listed one by one become text with commas. */
#pragma once

#include "base/yaml.h"

/* NULL on failure. A zero follows the text, and `file` must outlive the tree. */
yaml_value *document_parse(const char *file, const char *text, size_t size, throng_error *error);
/* Where the JSON begins; or NULL if the text is not JSON. */
const char *document_find_json(const char *text);
void document_free(yaml_value *root);
