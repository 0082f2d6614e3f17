#pragma once
#include "detail/base.h"
#include <other.h>
#define AMOUNT (base() + OTHER)
