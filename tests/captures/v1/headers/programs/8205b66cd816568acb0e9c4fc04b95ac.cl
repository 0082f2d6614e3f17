#include "amount.h"
#include "amount.h"
kernel void add(global uint* data) { data[0] += AMOUNT; }
