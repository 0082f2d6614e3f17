#include "../amount.h"
#include "other.h"
uint base(void) { return BASE; }
