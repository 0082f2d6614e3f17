// Compares results with what the captured launch produced. Padding is not compared.
//
// A measured number may differ as far as clreplay saw rounding move it. For any other, an error past its tolerance, but
// small against its array, is undecided: a sum that cancels can carry that much rounding, and so can a bug.

#include <math.h>
#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "support.h"

typedef enum { EXACT, CLOSE, UNDECIDED, WRONG } Verdict;

static Verdict worst;
static int ignored, any_order;
static double allowed_norm = -1;
static unsigned char* unwritten;
static size_t unwritten_size;
static unsigned char* allowances;
int is_captured_device;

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

static int64_t sign_extended(uint64_t bits, size_t size) {
  const uint64_t sign = (uint64_t)1 << (8 * size - 1);
  return (int64_t)(((bits & (2 * sign - 1)) ^ sign) - sign);
}

// 64-bit integers count as signed, as fixed point is.
static double number_at(const Field* field, const unsigned char* bytes) {
  const uint64_t bits = bits_at(field, bytes);
  float single;
  double wide;
  if (field->kind == 'u' && field->size < 8) return (double)bits;
  if (field->kind != 'f') return (double)sign_extended(bits, field->size);
  if (field->size == 2) return half_value((unsigned)bits);
  if (field->size == 4) return *(float*)memcpy(&single, bytes, 4);
  return *(double*)memcpy(&wide, bytes, 8);
}

static void print_value(const char* label, const Field* field, const unsigned char* bytes) {
  const uint64_t bits = bits_at(field, bytes);
  if (field->kind == 'f') printf("%s%.*g", label, field->size == 8 ? 17 : 9, number_at(field, bytes));
  if (field->kind == 'i') printf("%s%lld", label, (long long)sign_extended(bits, field->size));
  if (field->kind == 'u') printf("%s%llu", label, (unsigned long long)bits);
}

static double error_between(const Field* field, const unsigned char* expected, const unsigned char* actual) {
  const double from = number_at(field, expected), to = number_at(field, actual);
  if (memcmp(expected, actual, field->size) == 0 || (isnan(from) && isnan(to))) return 0;
  if (!isfinite(from) || !isfinite(to)) return INFINITY;
  const int wraps = field->kind != 'f' && (field->size == 8 || (field->size == 4 && field->kind == 'u'));
  return fabs(wraps ? (double)sign_extended(bits_at(field, actual) - bits_at(field, expected), field->size) : to - from);
}

static double steps_between(const Field* field, const unsigned char* expected, const unsigned char* actual) {
  if (field->kind != 'f') return error_between(field, expected, actual);
  const uint64_t sign = (uint64_t)1 << (8 * field->size - 1), from = bits_at(field, expected), to = bits_at(field, actual);
  if ((from ^ to) & sign) return (double)(from & ~sign) + (double)(to & ~sign);
  return (double)(from > to ? from - to : to - from);
}

typedef struct {
  const Field* fields;
  unsigned char *expected, *actual;
  size_t element_size, elements;
} Arrays;

static size_t offset_of(const Arrays* arrays, const Field* field, size_t i) {
  return i / field->count * arrays->element_size + field->offset + i % field->count * field->stride;
}

// Over all numbers of one field's type.
typedef struct {
  double typical, relative_l2, nonzero;
} Sizes;

static Sizes sizes_of(const Arrays* arrays, const Field* like) {
  long double values = 0, errors = 0, nonzero = 0;
  for (const Field* field = arrays->fields; field->name; ++field) {
    for (size_t i = 0; field->kind == like->kind && field->size == like->size && i < arrays->elements * field->count; ++i) {
      const size_t at = offset_of(arrays, field, i);
      const long double value = number_at(field, arrays->expected + at);
      const long double error = error_between(field, arrays->expected + at, arrays->actual + at);
      errors += error * error;
      if (value == 0 || !isfinite(value)) continue;
      values += value * value;
      ++nonzero;
    }
  }
  return (Sizes){nonzero ? sqrtl(values / nonzero) : 0, errors ? sqrtl(errors / values) : 0, nonzero};
}

static Verdict judge_number(const Field* field, const unsigned char* expected, const unsigned char* actual, double typical) {
  const double error = error_between(field, expected, actual), own = fabs(number_at(field, expected));
  if (error == 0) return CLOSE;
  if (isinf(error)) return WRONG;
  if (error <= field->atol + field->rtol * own || steps_between(field, expected, actual) <= field->ulp) return CLOSE;
  return !any_order && error <= field->rounding * fmax(typical, own) ? UNDECIDED : WRONG;
}

static unsigned code_at(const Arrays* arrays, size_t at, size_t which) {
  size_t unit = 8;
  for (const Field* field = arrays->fields; field->name; ++field) unit = field->size < unit ? field->size : unit;
  const unsigned char* code = allowances ? allowances + at / unit * 6 + which * 2 : NULL;
  return code ? code[0] + 256 * code[1] : 0;
}

static double decoded(unsigned code) { return code ? exp2((code - 32768.0) / 16) : 0; }

static int is_usual_nan(const Field* field, const unsigned char* bytes) {
  const uint64_t all = ((uint64_t)1 << (field->size == 2 ? 10 : field->size == 4 ? 23 : 52)) - 1;
  return (bits_at(field, bytes) & all) == all || (bits_at(field, bytes) & all) == all / 2 + 1;
}

// Of the measured numbers of one array that differ.
typedef struct {
  size_t differing, strays, chaotic, chaotic_strays, vague, off_in_still_bits, off_in_lowest_bits;
  long double errors, noise;
} Weighing;

// Returns whether the number is beyond its reach.
static int weigh(Weighing* all, const Arrays* arrays, const Field* field, size_t at, double typical) {
  const unsigned char *expected = arrays->expected + at, *actual = arrays->actual + at;
  if (memcmp(expected, actual, field->size) == 0) return 0;
  const double error = error_between(field, expected, actual), own = fabs(number_at(field, expected));
  const double reach = decoded(code_at(arrays, at, 0)), noise = decoded(code_at(arrays, at, 1)), size = fmax(typical, own);
  if (error == 0 || isinf(error)) {
    const int is_data = isnan(own) && reach == 0 && !(is_usual_nan(field, expected) && is_usual_nan(field, actual));
    all->strays += isinf(error) || is_data;
    return isinf(error) || is_data;
  }
  const int is_float = field->kind == 'f', is_fine = is_float && field->size > 2;
  const double epsilon = field->size == 2 ? 0x1p-10 : field->size == 4 ? 0x1p-23 : 0x1p-52;
  const double least = field->size == 2 ? 0x1p-14 : field->size == 4 ? 0x1p-126 : 0x1p-1022;
  const double step = is_float ? ldexp(epsilon, ilogb(fmax(own, least))) : 1, usual = fmax(noise, step);
  const int strays = reach == 0 || error > fmax(reach, is_fine ? 64 * epsilon * own : 0);
  const int is_chaotic = reach > fmax(0.02 * size, 4.5 * step);
  const unsigned still = code_at(arrays, at, 2) % 64;
  const uint64_t low = still ? (bits_at(field, actual) - bits_at(field, expected)) << (64 - still) : 0;
  all->off_in_still_bits += low != 0;
  all->off_in_lowest_bits += low != 0 && fabs((double)(int64_t)low) <= 0x1p56;
  ++all->differing;
  all->strays += strays;
  all->chaotic += is_chaotic;
  all->chaotic_strays += is_chaotic && strays;
  all->vague += size > 0 && error > fmax(step, is_float || field->size == 8 ? 3.5e-4 * size : 0) && fmax(3 * usual, error) > 0.1 * size;
  // What a flipped branch or conversion accounts for is left out of the norm.
  if ((error > reach && !is_chaotic) || (error <= 16 * usual && (noise > 0 || is_fine))) {
    all->errors += (long double)error * error;
    all->noise += (long double)usual * usual;
  }
  return strays;
}

// All measured fields of that one's type, together.
static Verdict judge_measured(const char* what, const Arrays* arrays, const Field* like, const char* remark) {
  const Sizes sizes = sizes_of(arrays, like);
  Weighing all = {0};
  const Field* first_field = like;
  size_t first = SIZE_MAX, values = 0;
  for (const Field* field = arrays->fields; field->name; ++field) {
    if (field->kind != like->kind || field->size != like->size) continue;
    if (field < like) return CLOSE;
    for (size_t i = 0; i < arrays->elements * field->count; ++i, ++values) {
      const size_t at = offset_of(arrays, field, i);
      if (weigh(&all, arrays, field, at, sizes.typical) && at < first) first = at, first_field = field;
    }
  }
  if (16 * all.chaotic_strays <= all.chaotic) all.strays -= all.chaotic_strays;
  const int is_too_far = all.errors > 9 * all.noise, has_wrong_low_bits = 2 * all.off_in_lowest_bits > all.off_in_still_bits;
  const int is_vague = 4 * all.vague > sizes.nonzero || (all.vague > 0 && sizes.relative_l2 > 0.1);
  const Verdict found = all.strays > 0 || is_too_far || has_wrong_low_bits ? WRONG : is_vague ? UNDECIDED : CLOSE;
  if (found == CLOSE || !what) return found;
  printf("%s: %zu of %zu values %s", what, all.strays ? all.strays : all.differing, values, found == WRONG ? "WRONG" : "UNDECIDED");
  if (all.strays > 0) {
    printf("; first at [%zu]%s", first / arrays->element_size, first_field->name);
    print_value(": expected ", like, arrays->expected + first);
    print_value(", got ", like, arrays->actual + first);
  } else if (has_wrong_low_bits) {
    printf(" in low bits that rounding does not change");
  } else if (is_too_far) {
    printf(", together %.1Lf times what rounding gives", sqrtl(all.errors / all.noise));
  }
  printf("; relative L2 error %.2g%s\n", sizes.relative_l2, remark);
  return found;
}

// Prints what is not close, unless `what` is NULL.
static Verdict judge_field(const char* what, const Arrays* arrays, const Field* field, const char* remark) {
  if (field->measured) return judge_measured(what, arrays, field, remark);
  const Sizes sizes = sizes_of(arrays, field);
  const size_t values = arrays->elements * field->count;
  Verdict found = CLOSE;
  size_t count = 0, first = 0;
  for (size_t i = 0; i < values; ++i) {
    const size_t at = offset_of(arrays, field, i);
    const Verdict own = judge_number(field, arrays->expected + at, arrays->actual + at, sizes.typical);
    if (own > found) found = own, count = 0, first = at;
    count += own == found;
  }
  if (found == CLOSE || !what) return found;
  printf("%s: %zu of %zu values %s; first at [%zu]%s", what, count, values, found == WRONG ? "WRONG" : "UNDECIDED",
         first / arrays->element_size, field->name);
  print_value(": expected ", field, arrays->expected + first);
  print_value(", got ", field, arrays->actual + first);
  printf("; relative L2 error %.2g%s\n", sizes.relative_l2, remark);
  return found;
}

// Beside floating-point numbers, integers must still be right.
static int is_within_norm(const Arrays* arrays) {
  int has_floats = 0, has_wrong_integers = 0;
  for (const Field* field = arrays->fields; field->name; ++field) {
    if (!(sizes_of(arrays, field).relative_l2 <= allowed_norm)) return 0;
    has_floats |= field->kind == 'f';
    has_wrong_integers |= field->kind != 'f' && judge_field(NULL, arrays, field, "") != CLOSE;
  }
  return !(has_floats && has_wrong_integers);
}

static Verdict judge_arrays(const char* what, const Arrays* arrays, const char* remark) {
  Verdict found = CLOSE;
  if (allowed_norm >= 0 && is_within_norm(arrays)) return found;
  for (const Field* field = arrays->fields; field->name; ++field) {
    const Verdict own = judge_field(what, arrays, field, remark);
    if (own > found) found = own;
  }
  return found;
}

static const Field* sorted_fields;

static int compare_elements(const void* left, const void* right) {
  for (const Field* field = sorted_fields; field->name; ++field) {
    for (size_t i = 0, at = field->offset; i < field->count; ++i, at += field->stride) {
      const unsigned char *a = (const unsigned char*)left + at, *b = (const unsigned char*)right + at;
      const double x = number_at(field, a), y = number_at(field, b);
      const int order = isnan(x) || isnan(y) ? !!isnan(x) - !!isnan(y) : x != y ? (x > y) - (x < y)
                        : field->kind == 'f' ? 0 : memcmp(a, b, field->size);
      if (order) return order;
    }
  }
  return 0;
}

void check(const char* what, Memory* memory, size_t offset, const char* path, size_t element_size,
           const Field* fields, const char* remark) {
  size_t size;
  unsigned char* expected = read_file(path, &size);
  const Arrays arrays = {fields, expected, read_back(memory, offset, size), element_size, size / element_size};
  for (size_t i = 0; i < size && i < unwritten_size; ++i) {
    if (unwritten[i] && (unwritten[i] != 3 || !arrays.actual[i])) arrays.actual[i] = expected[i];
  }
  unwritten_size = 0;
  Verdict found = memcmp(expected, arrays.actual, size) == 0 ? EXACT : CLOSE;
  if (found != EXACT && any_order && judge_arrays(NULL, &arrays, "") != CLOSE) {
    sorted_fields = fields;
    qsort(expected, arrays.elements, element_size, compare_elements);
    qsort(arrays.actual, arrays.elements, element_size, compare_elements);
  }
  if (found != EXACT) found = judge_arrays(what, &arrays, remark);
  const size_t tail = size % element_size;
  if (memcmp(expected + size - tail, arrays.actual + size - tail, tail) != 0) {
    printf("%s: the bytes after the last element are WRONG\n", what);
    found = WRONG;
  }
  if (found <= CLOSE) printf("%s: %s\n", what, found == EXACT ? "exact" : "close");
  if (found > worst) worst = found;
  any_order = 0;
  allowed_norm = -1;
  allow_rounding(NULL, NULL);
  free(expected);
  free(arrays.actual);
}

void allow_any_order(void) { any_order = 1; }

void allow_norm(double norm) { allowed_norm = norm; }

void allow_rounding(const char* here, const char* elsewhere) {
  const char* path = is_captured_device ? here : elsewhere;
  size_t size;
  free(allowances);
  allowances = path ? read_file(path, &size) : NULL;
}

void allow_unwritten(const char* path) {
  free(unwritten);
  unwritten = read_file(path, &unwritten_size);
}

void ignore(const char* what) {
  printf("%s: ignored\n", what);
  ++ignored;
}

int unverified(const char* reason) {
  printf("UNVERIFIED: %s\n", reason);
  return EXIT_UNVERIFIED;
}

static const char* shortfall;

void fall_short(const char* reason) { shortfall = reason; }

int verdict(const char* doubt) {
  if (worst <= CLOSE && shortfall) return unverified(shortfall);
  if (worst > CLOSE && doubt) return unverified(doubt);
  if (worst == UNDECIDED) return unverified("this may be rounding or a fault; a tolerance in the fields settles it");
  if (ignored) printf("%d ignored by rules\n", ignored);
  puts(worst == WRONG ? "FAILED" : "PASSED");
  return worst == WRONG ? EXIT_WRONG : EXIT_RIGHT;
}
