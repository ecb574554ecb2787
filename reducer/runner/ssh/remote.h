/* Runs built candidates on another machine, and connects again when the connection is lost. */
#pragma once

#include "runner/backend.h"

extern const Backend backend_ssh;
