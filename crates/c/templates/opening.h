// planecast: batched raycasting on a GPU or the CPU. The manual is docs/guide/c.md.
//
// - A function that can fail returns PC_OK, which is 0, or a PC_ERROR_ that pc_last_error()
// explains.
//   An edit that fails has changed nothing.
// - A pointer is null, or valid for all that the call is told that it holds. No output overlaps
//   another argument, and nothing else changes the memory during the call. None of it is kept.
//   Null is an error, unless the count is 0 or the comment allows it. Null options are the
//   defaults.
// - Any number of threads may use one scene at once. A cast sees it as it was between two edits.
// - Text is UTF-8.
//
// cbindgen wrote this file from the crate's source. `UPDATE_HEADER=1 cargo test -p planecast-c`
// writes it again.

#ifndef PLANECAST_H
#define PLANECAST_H

#include <math.h>
#include <stddef.h>
#include <stdint.h>
#include <string.h>

// The direction is used as given, so a hit's `t` counts its lengths. A ray that is not finite, or
// has no direction, hits nothing.
typedef struct pc_ray {
    float origin[3], direction[3];
} pc_ray;

// Bits of a hit's flags. Without PC_HIT it is a miss, and nothing else in it has a meaning.
#define PC_HIT 1u
#define PC_FRONT 2u

typedef struct pc_hit {
    float t;
    // The shape's id, and the index of the triangle or of the box's face.
    uint32_t shape, primitive;
    // The weights of a triangle's second and third vertex, or the point on a rectangle.
    float u, v;
    int32_t order;
    uint32_t flags;
} pc_hit;

// How many of the rays from one start of a fan hit anything, and the sum of their weights.
typedef struct pc_sum {
    uint32_t hits;
    float weight;
} pc_sum;

// Narrows the options for one ray. Start from pc_default_filter().
typedef struct pc_filter {
    // For a sphere or an overlap, -r in place of `t_min` narrows the radius to r.
    float t_min, t_max;
    uint32_t mask;
    // A shape to pass through, or PC_NO_SHAPE.
    uint32_t ignore;
} pc_filter;
