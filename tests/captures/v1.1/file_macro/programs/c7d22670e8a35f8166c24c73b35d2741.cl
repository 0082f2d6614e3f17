#include "a.h"
kernel void add(global uint* data) { data[0] += AMOUNT; }
