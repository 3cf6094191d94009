/* Only compiled: generated code must raise no warnings. */
#include "trial_schema.h"
