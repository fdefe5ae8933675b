// Catch2 3 brings its own main; version 2 generates one here.
#define CATCH_CONFIG_MAIN
#include "tests/unit/catch.h"
