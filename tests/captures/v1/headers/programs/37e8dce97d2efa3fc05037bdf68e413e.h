#define OTHER 3 // café
