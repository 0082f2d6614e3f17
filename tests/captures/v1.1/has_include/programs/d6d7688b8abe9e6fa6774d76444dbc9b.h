#include "deep/two.h"
#define ONE 1
