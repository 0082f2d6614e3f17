#include "base.h"
#define AMOUNT (base() + EXTRA)
