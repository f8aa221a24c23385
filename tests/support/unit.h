/* cmocka, after the headers that it needs. Automake takes one group a program, and no skip(). */
#ifndef RAMIFY_TESTS_UNIT_H
#define RAMIFY_TESTS_UNIT_H

#include <setjmp.h>
#include <stdarg.h>
#include <stddef.h>
#include <stdint.h>

#include <cmocka.h>

#include "support/pattern.h"

#endif
