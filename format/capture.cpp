#include "format/capture.hpp"
