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

// It changes whenever a program built with an earlier header would no longer work.
#define PC_ABI_VERSION 1

// Success.
#define PC_OK 0

// An argument, or the content of a file, cannot be used.
#define PC_ERROR_INVALID 1

// A file cannot be read.
#define PC_ERROR_IO 2

// The work does not fit in memory, or on the device.
#define PC_ERROR_TOO_LARGE 3

// There is no GPU, or it failed.
#define PC_ERROR_GPU 4

// `PC_VERIFY` found an answer outside its error bound.
#define PC_ERROR_WRONG_RESULT 5

// The answer has more rows than there is room for. The call says how many.
#define PC_ERROR_SHORT_BUFFER 6

// planecast has a bug.
#define PC_ERROR_BUG 7

// Whichever should be faster for each cast. Work that fails on a GPU is redone on the CPU.
#define PC_BACKEND_AUTO 0

#define PC_BACKEND_CPU 1

// The best adapter, even a software one. With none, no scene is made.
#define PC_BACKEND_GPU 2

// Drops back faces.
#define PC_CULL_BACK 1

// Also hits the surface that a ray starts on, or that a segment ends on.
#define PC_TOUCHING 2

// "all" and "count" take only each shape's first hit.
#define PC_PER_SHAPE 4

// Sorts hits by the larger draw order, and only then by distance.
#define PC_SORT_DRAW 8

// "closest" and "distance" are negative for a point that is inside.
#define PC_SIGNED 16

// "any" gives a `pc_sum` for each origin of a fan.
#define PC_SUM 32

// "exposure" weighs each direction by its cosine with the origin's normal.
#define PC_COSINE 64

// Checks every answer against its error bound, in double precision. It is many times slower.
#define PC_VERIFY 128

// From `starts` along `towards`, in whose lengths `t` counts. Either may have one row for all.
#define PC_RAYS 0

// The same from `pc_ray`s, which are `starts.data`. They are cast where they lie.
#define PC_PACKED_RAYS 1

// As `PC_RAYS`, with the directions normalised.
#define PC_UNIT_RAYS 2

// From `starts` to `towards`. Either may have one row for all.
#define PC_SEGMENTS 3

// From each of `starts` to every one of `towards`.
#define PC_SEGMENT_GRID 4

// The points `starts`.
#define PC_POINTS 5

// The centres of `cells`, z fastest, in the box whose least and greatest corner are `starts`.
#define PC_GRID 6

// From each of `starts` along every direction of `fan`.
#define PC_FAN 7

// Through every pixel of `camera`, top row first, and left to right.
#define PC_PIXELS 8

// Through the x and y of `starts` on the screen of `camera`.
#define PC_SCREEN_POINTS 9

// Unity's camera, which looks along +z. Pixel (0, 0) is at the bottom left.
#define PC_PERSPECTIVE 0

#define PC_ORTHOGRAPHIC 1

// A renderer's matrices, whose near plane has the depth 0, 1 or -1. Pixel (0, 0) is at the top left.
#define PC_MATRICES 2

#define PC_MATRICES_REVERSED 3

#define PC_MATRICES_OPENGL 4

// Stands for no shape.
#define PC_NO_SHAPE 4294967295

// The directions of a fan. Keep it between casts, which then need not sort or upload them again.
typedef struct pc_fan pc_fan;

// Shapes in double precision, to cast at.
typedef struct pc_scene pc_scene;

// Start from `pc_default_scene_options()`.
typedef struct pc_scene_options {
    uint32_t size;
    // One of `PC_BACKEND_`.
    uint32_t backend;
    // Whether an .obj file gives a shape for each of its objects.
    uint32_t split_objects;
} pc_scene_options;

// A shape is scaled, then rotated by the quaternion (x, y, z, w), and then moved.
// Start from `pc_transform_at(x, y, z)`. A scale that is all zero is refused.
typedef struct pc_transform {
    double position[3];
    double rotation[4];
    double scale[3];
} pc_transform;

// Start from `pc_default_shape_options()`.
typedef struct pc_shape_options {
    uint32_t size;
    // A query finds the shape if its mask shares a bit with these.
    uint32_t layers;
    // Of hits at one distance, the larger order comes first.
    int32_t order;
    // Whether `PC_CULL_BACK` spares its back faces.
    uint32_t two_sided;
    // The share of an exposure's light that passes through it.
    float transmittance;
    struct pc_transform transform;
    // 16 numbers, column-major, in place of `transform`. Or null.
    const double *matrix;
    // Or null.
    const char *name;
} pc_shape_options;

// Rows of three floats or doubles, such as the positions in a vertex buffer.
typedef struct pc_vectors {
    const void *data;
    size_t count;
    // The bytes from one row to the next, or 0 if they are packed.
    size_t stride;
    uint32_t is_double;
} pc_vectors;

// Start from `pc_default_options()`. A query refuses what does not apply to it.
typedef struct pc_options {
    uint32_t size;
    // Any of those from `PC_CULL_BACK` to `PC_VERIFY`.
    uint32_t flags;
    // The range of a hit's `t`. For points, `t_max` is the greatest distance.
    float t_min;
    float t_max;
    // Casts a sphere along each ray, or sets the reach of "overlaps".
    float radius;
    // Finds only shapes whose layers share a bit with this.
    uint32_t mask;
    // Keeps only so many of each list's first hits, unless it is 0.
    uint32_t max_hits;
} pc_options;

// Start from `pc_default_camera(width, height)`. Its rays start on the near plane.
typedef struct pc_camera {
    uint32_t size;
    // One of those from `PC_PERSPECTIVE` to `PC_MATRICES_OPENGL`.
    uint32_t kind;
    // x, y, width and height, in pixels.
    float viewport[4];
    // For Unity's kinds.
    double position[3];
    float rotation[4];
    // The vertical field of view in degrees, or half the height of an orthographic view.
    float extent;
    float near_plane;
    float far_plane;
    // For the other kinds, column-major.
    float projection[16];
    double view[16];
} pc_camera;

// What to cast. Start from `pc_default_batch(source)`, and set what that source names.
typedef struct pc_batch {
    uint32_t size;
    uint32_t source;
    struct pc_vectors starts;
    struct pc_vectors towards;
    size_t cells[3];
    const struct pc_camera *camera;
    const struct pc_fan *fan;
    // For each start of a fan, a normal to turn +z to, or which an exposure faces. Or null.
    const float *normals;
    // Or for each a quaternion (x, y, z, w).
    const float *rotations;
    // One for each ray or point, or for each start of a fan. Or null.
    const pc_filter *filters;
} pc_batch;

// Where answers go. Start from `pc_default_results(records, capacity)`. A row is a ray, a point, a
// listed hit or a start of a fan. All arrays but `records` may be null, and hold NaN for a miss.
typedef struct pc_results {
    uint32_t size;
    // The rows that each array has room for.
    size_t capacity;
    // Of the type that the query gives.
    void *records;
    // For lists, with one place more than there are rays: ray i has the rows from [i] to [i + 1].
    size_t *offsets;
    // Three numbers a row: where the hit is, where a ray can leave it from, and its front's normal.
    double *points;
    double *spawns;
    float *normals;
    // How far the hit is from a camera's eye, along its axis.
    float *depths;
    // Set by the cast: the rows of the answer, even if they do not fit, and the rays that a GPU cast.
    size_t rows;
    size_t gpu_rays;
} pc_results;

#ifdef __cplusplus
extern "C" {
#endif // __cplusplus

// The `PC_ABI_VERSION` that the library was built with.
uint32_t pc_abi_version(void);

// Waits for the work on the library's threads, closes the GPU and ends them. Call it before you
// unload the library or fork, once no call is in progress. Scenes stay valid, and a later call
// starts what it needs.
void pc_shutdown(void);

// Shuts down, and has later calls use so many threads. The default, 0, is one for each core.
int32_t pc_set_threads(uint32_t count);

// The cause and the remedy of this thread's last failure. It is valid until the next one.
const char *pc_last_error(void);

// The warnings of this thread's last call that had any, one a line, or null if they have been
// taken. Show them to the user. They are valid until the thread's next call.
const char *pc_take_warnings(void);

// Makes a scene with no shapes.
int32_t pc_scene_new(const struct pc_scene_options *or_null, struct pc_scene **out);

// Reads a scene file, a model or a raster, and the files that it names. It may warn.
int32_t pc_scene_load(const char *path,
                      const struct pc_scene_options *or_null,
                      struct pc_scene **out);

// Reads the same from memory, and opens no file. The ending of `name` tells the format.
int32_t pc_scene_read(const char *name,
                      const void *bytes,
                      size_t size,
                      const struct pc_scene_options *or_null,
                      struct pc_scene **out);

// Makes a scene that keeps this version, as for lag compensation. The two share their meshes.
int32_t pc_scene_clone(const struct pc_scene *scene, struct pc_scene **out);

// Frees a scene, which no other call may be using. It takes null.
void pc_scene_free(struct pc_scene *scene);

// Makes several changes as one, or none, in the words of a scene file:
// `{"add": [shape], "shapes": [{"id": 0, "radius": 2}], "remove": [id]}`. It opens no file.
// New shapes get the ids from `*first_id` on, which may be null.
int32_t pc_scene_edit(struct pc_scene *scene, const char *json, uint32_t *first_id);

// Gives the number of shapes, and six `bounds`: the least and the greatest corner of the box
// around all but planes, or NaN. Either may be null.
int32_t pc_scene_describe(const struct pc_scene *scene, size_t *shapes, double *bounds);

// Writes a shape's name as `snprintf` would, and its whole `length`, which may be null.
int32_t pc_scene_name(const struct pc_scene *scene,
                      uint32_t id,
                      char *out,
                      size_t capacity,
                      size_t *length);

// Writes where a shape is, as the 16 numbers that `pc_scene_move` takes. Its position is in [12],
// [13] and [14]. A plane has none.
int32_t pc_scene_matrix(const struct pc_scene *scene, uint32_t id, double *out);

// Writes three numbers: the `sizes` of a sphere, a capsule or a box, as `pc_scene_add` takes them,
// and then NaN. Any other shape has only NaN.
int32_t pc_scene_sizes(const struct pc_scene *scene, uint32_t id, double *out);

// Adds a "sphere" (radius), a "capsule" along y (radius, height), a "box" (x, y, z), a "rect"
// (width, height) or a "plane" (nx, ny, nz, d), with those `sizes`.
// As in each function that adds, `id` may be null. Ids count from 0, and are never used again.
int32_t pc_scene_add(struct pc_scene *scene,
                     const struct pc_shape_options *or_null,
                     const char *kind,
                     const double *sizes,
                     size_t count,
                     uint32_t *id);

// Adds a mesh of `count` triangles, each of three indices. It may warn.
int32_t pc_scene_add_mesh(struct pc_scene *scene,
                          const struct pc_shape_options *or_null,
                          struct pc_vectors vertices,
                          const uint32_t *triangles,
                          size_t count,
                          uint32_t *id);

// Adds terrain whose vertex [i, j] is at (j * spacing[0], i * spacing[1], heights[i * columns + j]).
// A height that is NaN makes a hole. It may warn.
int32_t pc_scene_add_heightfield(struct pc_scene *scene,
                                 const struct pc_shape_options *or_null,
                                 const float *heights,
                                 size_t rows,
                                 size_t columns,
                                 const double *spacing,
                                 uint32_t *id);

// Places the mesh or the terrain of the shape `of` again, without a copy.
int32_t pc_scene_add_instance(struct pc_scene *scene,
                              const struct pc_shape_options *or_null,
                              uint32_t of,
                              uint32_t *id);

// Moves `count` shapes, all or none. Give either `transforms`, or 16 numbers for each in `matrices`.
// Each replaces the position, the rotation and the scale, even those that a file gave.
int32_t pc_scene_move(struct pc_scene *scene,
                      const uint32_t *ids,
                      size_t count,
                      const struct pc_transform *transforms,
                      const double *matrices);

// Deforms a shape's mesh, which is much quicker than building another. It may warn.
int32_t pc_scene_set_vertices(struct pc_scene *scene, uint32_t id, struct pc_vectors vertices);

// Sets a shape's layers. With none, nothing finds it.
int32_t pc_scene_set_layers(struct pc_scene *scene, uint32_t id, uint32_t layers);

// Takes a shape out. No other id changes.
int32_t pc_scene_remove(struct pc_scene *scene, uint32_t id);

// Each ray's first hit.
int32_t pc_nearest(const struct pc_scene *scene,
                   const struct pc_options *or_null,
                   const pc_ray *rays,
                   size_t count,
                   pc_hit *out);

// Whether each ray hits anything.
int32_t pc_any(const struct pc_scene *scene,
               const struct pc_options *or_null,
               const pc_ray *rays,
               size_t count,
               uint8_t *out);

// The number of each ray's hits.
int32_t pc_count(const struct pc_scene *scene,
                 const struct pc_options *or_null,
                 const pc_ray *rays,
                 size_t count,
                 uint32_t *out);

// The `t` of each ray's first hit, or infinity.
int32_t pc_ranges(const struct pc_scene *scene,
                  const struct pc_options *or_null,
                  const pc_ray *rays,
                  size_t count,
                  float *out);

// Every hit of each ray. `offsets` is laid out as in `pc_results`, but may not be null. Its last
// is the capacity needed.
int32_t pc_all(const struct pc_scene *scene,
               const struct pc_options *or_null,
               const pc_ray *rays,
               size_t count,
               pc_hit *out,
               size_t capacity,
               size_t *offsets);

// Whether each point, of three floats, is inside something.
int32_t pc_inside(const struct pc_scene *scene,
                  const struct pc_options *or_null,
                  const float *points,
                  size_t count,
                  uint8_t *out);

// The closest surface to each point, as a hit whose `t` is the distance.
int32_t pc_closest(const struct pc_scene *scene,
                   const struct pc_options *or_null,
                   const float *points,
                   size_t count,
                   pc_hit *out);

// Only that distance.
int32_t pc_distance(const struct pc_scene *scene,
                    const struct pc_options *or_null,
                    const float *points,
                    size_t count,
                    float *out);

// The shapes within the options' radius of each point, listed as by `pc_all`.
int32_t pc_overlaps(const struct pc_scene *scene,
                    const struct pc_options *or_null,
                    const float *points,
                    size_t count,
                    pc_hit *out,
                    size_t capacity,
                    size_t *offsets);

// Makes a fan. Its directions are normalised. With no `weights`, each has 1.
int32_t pc_fan_new(struct pc_vectors directions, const float *weights, struct pc_fan **out);

// Frees a fan, which no other call may be using. It takes null.
void pc_fan_free(struct pc_fan *fan);

// Asks any `query` of any batch. Lists that do not fit are cut short. It may warn.
//
// | query                 | is asked about | and gives                             |
// |-----------------------|----------------|---------------------------------------|
// | "nearest", "closest"  | rays, points   | a pc_hit each                         |
// | "all", "overlaps"     | rays, points   | a list of pc_hit each, nearest first  |
// | "any", "inside"       | rays, points   | a uint8_t each                        |
// | "range", "distance"   | rays, points   | a float each, or infinity             |
// | "count"               | rays           | a uint32_t each                       |
// | "exposure"            | a fan          | a float for each start                |
int32_t pc_cast(const struct pc_scene *scene,
                const struct pc_options *or_null,
                const char *query,
                const struct pc_batch *batch,
                struct pc_results *results);

// One ray's first hit, passing through the shape `ignore`, on the calling thread and the CPU.
// `point` and `normal` may be null, and are left as they are for a miss. It does not verify.
int32_t pc_raycast(const struct pc_scene *scene,
                   const struct pc_options *or_null,
                   const pc_ray *ray,
                   uint32_t ignore,
                   pc_hit *out,
                   double *point,
                   float *normal);

#ifdef __cplusplus
}  // extern "C"
#endif  // __cplusplus

// These are compiled into your program, so each struct has the size that your header gave it.

static inline pc_vectors pc_floats(const float *xyz, size_t count) {
    pc_vectors it = {xyz, count, 0, 0};
    return it;
}

static inline pc_vectors pc_doubles(const double *xyz, size_t count) {
    pc_vectors it = {xyz, count, 0, 1};
    return it;
}

static inline pc_transform pc_transform_at(double x, double y, double z) {
    pc_transform it = {{x, y, z}, {0, 0, 0, 1}, {1, 1, 1}};
    return it;
}

static inline pc_filter pc_default_filter(void) {
    pc_filter it = {0, INFINITY, UINT32_MAX, PC_NO_SHAPE};
    return it;
}

static inline pc_options pc_default_options(void) {
    pc_options it = {sizeof it, 0, 0, INFINITY, 0, UINT32_MAX, 0};
    return it;
}

static inline pc_scene_options pc_default_scene_options(void) {
    pc_scene_options it = {sizeof it, PC_BACKEND_AUTO, 0};
    return it;
}

static inline pc_shape_options pc_default_shape_options(void) {
    pc_shape_options it = {sizeof it, 1, 0, 0, 0, pc_transform_at(0, 0, 0), NULL, NULL};
    return it;
}

static inline pc_camera pc_default_camera(float width, float height) {
    pc_camera it = {
        sizeof it, PC_PERSPECTIVE, {0, 0, width, height}, {0}, {0, 0, 0, 1}, 60, 0.3f, 1000, {0},
        {0}};
    return it;
}

static inline pc_batch pc_default_batch(uint32_t source) {
    pc_batch it;
    memset(&it, 0, sizeof it);
    it.size = sizeof it;
    it.source = source;
    return it;
}

static inline pc_results pc_default_results(void *records, size_t capacity) {
    pc_results it = {sizeof it, capacity, records, NULL, NULL, NULL, NULL, NULL, 0, 0};
    return it;
}

#endif // PLANECAST_H
