#include "base/options.h"

#include "base/error.h"

#include <string.h>

bool options_copy(void *own, size_t own_size, const void *given, throng_error *error)
{
    memset(own, 0, own_size);
    if (!given)
        return true;
    uint32_t size;
    memcpy(&size, given, sizeof size);
    if (size < sizeof size)
        return error_set(error, THRONG_INVALID, "size is %u; set it to the struct's sizeof", size);
    const uint8_t *bytes = given;
    for (size_t offset = own_size; offset < size; offset++) {
        if (bytes[offset] != 0)
            return error_set(error, THRONG_INVALID,
                             "the field at byte %u is newer than this release; upgrade Throng",
                             (unsigned)offset);
    }
    memcpy(own, given, size < own_size ? size : own_size);
    return true;
}
