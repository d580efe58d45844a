// Sharing a scene between threads, and leaving no thread behind.

#include "check.h"
#include <pthread.h>

// More than the library does on the calling thread, of anything.
enum { MANY = 5000, SIDE = 101, FEW = 512, TRIANGLES = 2 * (SIDE - 1) * (SIDE - 1) };

static pc_ray rays[MANY];
static pc_hit hits[40 * FEW];
static double points[3 * 40 * FEW];

// Sheets that every ray crosses, and a crowd beside them.
static pc_scene *crowded(uint32_t *ids, pc_transform *transforms) {
    static float vertices[SIDE * SIDE][3];
    static uint32_t triangles[TRIANGLES][3];
    for (uint32_t i = 0, made = 0; i < SIDE * SIDE; i++) {
        const uint32_t row = i / SIDE, column = i % SIDE;
        const uint32_t cell[] = {i, i + 1, i + SIDE + 1, i, i + SIDE + 1, i + SIDE};
        vertices[i][0] = (float)column;
        vertices[i][1] = (float)row;
        vertices[i][2] = (float)(i % 3) / 16;
        if (row < SIDE - 1 && column < SIDE - 1) {
            memcpy(&triangles[made], cell, sizeof cell);
            made += 2;
        }
    }
    pc_scene *scene = NULL;
    pc_shape_options shape = pc_default_shape_options();
    OK(pc_scene_new(NULL, &scene));
    OK(pc_scene_add_mesh(scene, NULL, pc_floats(*vertices, (size_t)SIDE * SIDE), *triangles,
                         TRIANGLES, NULL));
    pc_shutdown();
    for (int i = 0; i < MANY; i++) {
        transforms[i] = shape.transform =
            pc_transform_at(i < 20 ? 0 : 200 + i % 70, 0, -1 - i * 0.25);
        OK(pc_scene_add_instance(scene, &shape, 0, &ids[i]));
        rays[i] = down(1 + (float)(i % 89), 1 + (float)i / 64);
    }
    return scene;
}

static void small_casts(const pc_scene *scene) {
    const char *of_rays[] = {"nearest", "any", "count", "range", "all"};
    const char *of_points[] = {"inside", "closest", "distance", "overlaps"};
    const uint32_t sources[] = {PC_PIXELS, PC_SCREEN_POINTS, PC_SEGMENTS, PC_UNIT_RAYS,
                                PC_PACKED_RAYS};
    const pc_camera camera = pc_default_camera(32, 16);
    const float below[] = {50, 50, -99};
    pc_results results = pc_default_results(hits, sizeof hits / sizeof *hits);
    pc_batch batch = pc_default_batch(PC_POINTS);
    batch.starts = pc_floats(rays[0].origin, 1);
    batch.starts.stride = sizeof *rays;
    for (int i = 0; i < 4; i++) {
        batch.starts.count = i < 3 ? FEW : 1;
        OK(pc_cast(scene, NULL, of_points[i], &batch, &results));
    }
    batch.starts.count = FEW;
    batch.towards = pc_floats(below, 1);
    batch.camera = &camera;
    for (int i = 0; i < 25; i++) {
        batch.source = sources[i / 5];
        results.points = i % 5 == 4 ? points : NULL;
        OK(pc_cast(scene, NULL, of_rays[i % 5], &batch, &results));
    }
    CHECK(results.rows == (size_t)21 * FEW);
}

static void small_fans(const pc_scene *scene) {
    const char *queries[] = {"nearest", "any", "all", "exposure"};
    const size_t widths[] = {1, 16, FEW, MANY};
    pc_results results = pc_default_results(hits, sizeof hits / sizeof *hits);
    pc_batch batch = pc_default_batch(PC_FAN);
    for (int i = 0; i < 4; i++) {
        const pc_vectors directions = {rays[0].direction, widths[i], sizeof *rays, 0};
        const pc_vectors starts = {rays[0].origin, FEW / widths[i], sizeof *rays, 0};
        pc_fan *fan = NULL;
        OK(pc_fan_new(directions, NULL, &fan));
        batch.fan = fan;
        batch.starts = starts;
        for (int query = 0; query < 4; query++) {
            OK(pc_cast(scene, NULL, queries[query], &batch, &results));
        }
        pc_fan_free(fan);
    }
}

// Work that strays on to rayon's global pool would start threads that nothing can end.
void test_small_calls_start_no_thread(void) {
    static uint32_t ids[MANY];
    static pc_transform transforms[MANY];
    pc_scene *scene = crowded(ids, transforms);
    small_casts(scene);
    // The last is turned, and goes so far that it needs an origin of its own.
    transforms[MANY - 1].rotation[0] = 0.3;
    transforms[MANY - 1].position[1] = 9e6;
    OK(pc_scene_move(scene, ids, MANY, transforms, NULL));
    OK(pc_scene_describe(scene, NULL, points));
    small_casts(scene);
    small_fans(scene);
    CHECK(thread_count() == 1);

    OK(pc_set_threads(3));
    OK(pc_nearest(scene, NULL, rays, MANY, hits));
    CHECK(thread_count() == 4 && hits[MANY - 1].shape == 0);
    // A flattened mesh is built again.
    transforms[0].scale[2] = 0;
    OK(pc_scene_move(scene, ids, 1, transforms, NULL));
    // The mesh keeps only its last copy, so the first is built once more.
    transforms[1].scale[0] = 0;
    OK(pc_scene_move(scene, ids + 1, 1, transforms + 1, NULL));
    OK(pc_scene_set_layers(scene, ids[0], 3));
    OK(pc_nearest(scene, NULL, rays, 1, hits));
    pc_shutdown();
    OK(pc_scene_move(scene, ids + 2, 1, transforms + 2, NULL));
    OK(pc_scene_set_layers(scene, ids[2], 3));
    OK(pc_scene_remove(scene, ids[0]));
    CHECK(thread_count() == 1);
    pc_scene_free(scene);
}

enum { ROUNDS = 40, BATCH = 600 };

// The ball's top and the crate's are always level.
static void *cast_again_and_again(void *scene) {
    pc_ray own[BATCH];
    float ranges[BATCH];
    for (int i = 0; i < BATCH; i++) {
        own[i] = down(i % 2 ? 5 : 0, 0);
    }
    for (int round = 0; round < ROUNDS; round++) {
        const size_t count = round % 2 ? BATCH : 2;
        OK(pc_ranges(scene, NULL, own, count, ranges));
        for (size_t i = 0; i < count; i++) {
            NEAR(ranges[i], ranges[0]);
        }
        CHECK(pc_last_error()[0] == 0);
    }
    return NULL;
}

static void *add_by_json(void *scene) {
    for (int round = 0; round < ROUNDS; round++) {
        OK(pc_scene_edit(scene, "{\"add\": [{\"type\": \"sphere\", \"radius\": 0.1}]}", NULL));
    }
    return NULL;
}

static void level(pc_scene *scene, double height) {
    const uint32_t ids[] = {BALL, CRATE};
    const pc_transform both[] = {pc_transform_at(0, 0, height), pc_transform_at(5, 0, height)};
    OK(pc_scene_move(scene, ids, 2, both, NULL));
}

void test_threads(void) {
    const double radius = 0.1;
    pc_scene *scene = yard(PC_BACKEND_CPU);
    pthread_t threads[4];
    size_t shapes;
    level(scene, 2);
    for (int i = 0; i < 4; i++) {
        CHECK(pthread_create(&threads[i], NULL, i ? cast_again_and_again : add_by_json, scene) ==
              0);
    }
    for (int round = 0; round < ROUNDS; round++) {
        for (int i = 0; i < 50; i++) {
            level(scene, 2 + i % 5);
        }
        OK(pc_scene_add(scene, NULL, "sphere", &radius, 1, NULL));
        INVALID("shape 999", pc_scene_remove(scene, 999));
        pc_shutdown();
    }
    for (int i = 0; i < 4; i++) {
        CHECK(pthread_join(threads[i], NULL) == 0);
    }
    OK(pc_scene_describe(scene, &shapes, NULL));
    CHECK(shapes == 3 + 2 * ROUNDS);
    pc_scene_free(scene);
}
