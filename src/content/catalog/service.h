/* Until src/server mounts the service on its router. */
#pragma once

#include "content/catalog/service/service.h"

bool puzzle_service_takes(const char *path);
http_response puzzle_service_respond(puzzle_service *self, const http_request *request);
