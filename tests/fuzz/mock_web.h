/* Stands in for web_client.c and for libcurl's transfers, so that nothing is asked of anyone. */
#pragma once

#include "base/bytes.h"

/* Each request from now on is answered with the next text of these, which zeroes part. */
void mock_web_answer_with(cursor texts);
