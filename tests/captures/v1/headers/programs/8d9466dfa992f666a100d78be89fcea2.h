#define BASE 20
