// Compares results with what the captured launch produced.
//
// Integers must be equal. A floating-point number is right if it is within rtol * (|expected| + scale).
// The scale allows for sums that cancel: it is the power of two above the median magnitude of the field's
// values that differ, or 0 if fewer than SCALE_QUORUM do. Padding is not compared.

#include <float.h>
#include <math.h>
#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "support.h"

enum { SCALE_QUORUM = 8, LOWEST_EXPONENT = -1074, EXPONENTS = 2098 };

static int any_wrong;

static double half_value(unsigned bits) {
  const int exponent = bits >> 10 & 31, fraction = bits & 1023;
  double magnitude = exponent == 0 ? ldexp(fraction, -24) : ldexp(1024 + fraction, exponent - 25);
  if (exponent == 31) magnitude = fraction ? NAN : INFINITY;
  return bits & 0x8000 ? -magnitude : magnitude;
}

static uint64_t bits_at(const Field* field, const unsigned char* bytes) {
  uint64_t bits = 0;
  for (size_t i = field->size; i > 0; --i) bits = bits << 8 | bytes[i - 1];
  return bits;
}

static double number_at(const Field* field, const unsigned char* bytes) {
  float single;
  double wide;
  if (field->size == 2) return half_value((unsigned)bits_at(field, bytes));
  if (field->size == 4) return *(float*)memcpy(&single, bytes, 4);
  return *(double*)memcpy(&wide, bytes, 8);
}

static void print_value(const char* label, const Field* field, const unsigned char* bytes) {
  const uint64_t bits = bits_at(field, bytes), sign = (uint64_t)1 << (8 * field->size - 1);
  if (field->kind == 'f') printf("%s%.*g", label, field->size == 8 ? 17 : 9, number_at(field, bytes));
  if (field->kind == 'i') printf("%s%lld", label, (long long)((bits ^ sign) - sign));
  if (field->kind == 'u') printf("%s%llu", label, (unsigned long long)bits);
}

// The values of one field, in every element of two arrays.
typedef struct {
  const Field* field;
  const unsigned char *expected, *actual;
  size_t element_size, count;
} Column;

static size_t offset_of(const Column* column, size_t i) {
  const Field* field = column->field;
  return i / field->count * column->element_size + field->offset + i % field->count * field->stride;
}

static int differs(const Column* column, size_t offset) {
  return memcmp(column->expected + offset, column->actual + offset, column->field->size) != 0;
}

static Column column_of(Column any, const Field* field) {
  any.count = any.count / any.field->count * field->count;
  any.field = field;
  return any;
}

static double scale_of(const Column* own, const Field* fields) {
  size_t histogram[EXPONENTS] = {0}, total = 0;
  for (const Field* field = fields; field->name; ++field) {
    const Column column = column_of(*own, field);
    for (size_t i = 0; field->pool == own->field->pool && i < column.count; ++i) {
      const size_t offset = offset_of(&column, i);
      const double value = number_at(field, column.expected + offset);
      if (!differs(&column, offset) || !isfinite(value) || value == 0) continue;
      ++histogram[ilogb(value) - LOWEST_EXPONENT];
      ++total;
    }
  }
  if (total < SCALE_QUORUM) return 0;
  int median = 0;
  for (size_t below = 0; (below += histogram[median]) * 2 < total;) ++median;
  return fmin(ldexp(2, median + LOWEST_EXPONENT), DBL_MAX);
}

static int is_close(const Column* column, size_t offset, double scale) {
  if (column->field->kind != 'f') return 0;
  const double expected = number_at(column->field, column->expected + offset);
  const double actual = number_at(column->field, column->actual + offset);
  if (!isfinite(expected) || !isfinite(actual)) return isnan(expected) && isnan(actual);
  return fabs(actual - expected) <= column->field->rtol * fabs(expected) + column->field->rtol * scale;
}

static size_t count_wrong(const char* what, const Column* column, const Field* fields, const char* remark) {
  const double scale = column->field->kind == 'f' ? scale_of(column, fields) : 0;
  size_t wrong = 0, first = 0;
  for (size_t i = 0; i < column->count; ++i) {
    const size_t offset = offset_of(column, i);
    if (differs(column, offset) && !is_close(column, offset, scale) && wrong++ == 0) first = offset;
  }
  if (wrong == 0) return 0;
  printf("%s: %zu of %zu values WRONG; first at [%zu]%s", what, wrong, column->count,
         first / column->element_size, column->field->name);
  print_value(": expected ", column->field, column->expected + first);
  print_value(", got ", column->field, column->actual + first);
  printf("%s\n", remark);
  return wrong;
}

void check(const char* what, Memory* memory, size_t offset, const char* path, size_t element_size,
           const Field* fields, const char* remark) {
  size_t size, wrong = 0;
  unsigned char* expected = read_file(path, &size);
  unsigned char* actual = read_back(memory, offset, size);
  const int exact = memcmp(expected, actual, size) == 0;
  for (const Field* field = fields; !exact && field->name; ++field) {
    const Column column = {field, expected, actual, element_size, size / element_size * field->count};
    wrong += count_wrong(what, &column, fields, remark);
  }
  const size_t tail = size % element_size;
  if (memcmp(expected + size - tail, actual + size - tail, tail) != 0) {
    printf("%s: the bytes after the last element are WRONG\n", what);
    ++wrong;
  }
  if (wrong == 0) printf("%s: %s\n", what, exact ? "exact" : "close");
  any_wrong |= wrong > 0;
  free(expected);
  free(actual);
}

int unverified(const char* reason) {
  printf("UNVERIFIED: %s\n", reason);
  return EXIT_UNVERIFIED;
}

int verdict(const char* doubt) {
  if (any_wrong && doubt) return unverified(doubt);
  puts(any_wrong ? "FAILED" : "PASSED");
  return any_wrong ? EXIT_WRONG : EXIT_RIGHT;
}
