// What the C tests share.

#ifndef CHECK_H
#define CHECK_H

#include <planecast.h>
#include <stdio.h>
#include <stdlib.h>

#define CHECK(claim) check((claim) != 0, #claim, __FILE__, __LINE__)
#define OK(call) CHECK((call) == PC_OK)
#define NEAR(a, b) CHECK(fabs((double)(a) - (double)(b)) < 1e-4)
#define FAILS(status, words, call) CHECK((call) == (status) && strstr(pc_last_error(), words))
#define INVALID(words, call) FAILS(PC_ERROR_INVALID, words, call)

void check(int holds, const char *claim, const char *file, int line);

// A square of side 20 at z = 0, facing up, and two shapes above it.
enum { FLOOR, BALL, CRATE };
// The ball has radius 1 and is at (0, 0, 3). The crate has side 2, is at (5, 0, 1.5) and on
// layer 2.
pc_scene *yard(uint32_t backend);

pc_ray down(float x, float y);
// In the whole process.
int thread_count(void);

void test_queries(uint32_t backend);
void test_sources(uint32_t backend);
void test_edits(void);
void test_bad_input(void);
void test_small_calls_start_no_thread(void);
void test_threads(void);

#endif
