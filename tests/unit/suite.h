// Each test_*.c is one executable, and adds its tests here.
#pragma once

#include <check.h>

void add_tests(TCase *tests);
