// Bumpers and analogue inputs, read without blocking.
#pragma once
#include "protocol.h"

void sensors_begin();
void sensors_sample();  // Call once a millisecond.
void sensors_fill(Report &report);
