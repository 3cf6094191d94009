#include "base/error.h"

#include <stdarg.h>
#include <stdio.h>

bool error_set(throng_error *error, int32_t code, const char *format, ...)
{
    if (!error)
        return false;
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(error->message, sizeof error->message, format, arguments);
    va_end(arguments);
    error->code = code;
    return false;
}

bool error_prefix(throng_error *error, const char *format, ...)
{
    if (!error)
        return false;
    throng_error cause = *error;
    char place[sizeof error->message];
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(place, sizeof place, format, arguments);
    va_end(arguments);
    return error_set(error, cause.code, "%s: %s", place, cause.message);
}
