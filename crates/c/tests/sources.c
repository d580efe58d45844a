// Each source of pc_cast, and each array of its results.

#include "check.h"

static int32_t ask(const pc_scene *scene, uint32_t flags, const char *query, const pc_batch *batch,
                   void *records, size_t capacity) {
    pc_options options = pc_default_options();
    pc_results results = pc_default_results(records, capacity);
    options.flags = flags;
    return pc_cast(scene, &options, query, batch, &results);
}

static void doubles_on_a_map(uint32_t backend) {
    const double size[] = {0.1, 0.1, 0.1}, towards[] = {0, 0, -2};
    const double starts[] = {431250.4, 5412780.85, 100, 431250.43, 5412780.85, 100};
    pc_scene *scene = yard(backend);
    pc_shape_options shape = pc_default_shape_options();
    uint32_t post;
    shape.transform = pc_transform_at(431250.37, 5412780.81, 12);
    OK(pc_scene_add(scene, &shape, "box", size, 3, &post));

    pc_hit hits[2];
    double points[6], spawns[6];
    float normals[6];
    pc_batch batch = pc_default_batch(PC_UNIT_RAYS);
    pc_results results = pc_default_results(hits, 2);
    batch.starts = pc_doubles(starts, 2);
    batch.towards = pc_doubles(towards, 1);
    results.points = points;
    results.spawns = spawns;
    results.normals = normals;
    OK(pc_cast(scene, NULL, "nearest", &batch, &results));
    CHECK(hits[0].shape == post && !(hits[1].flags & PC_HIT) && results.rows == 2);
    CHECK((results.gpu_rays > 0) == (backend == PC_BACKEND_GPU));
    CHECK(spawns[2] > points[2] && normals[2] == 1 && isnan(points[3]) && isnan(normals[3]));
    NEAR(points[1], 5412780.85);
    NEAR(hits[0].t, 87.95);
    batch.source = PC_RAYS;
    OK(pc_cast(scene, NULL, "nearest", &batch, &results));
    NEAR(hits[0].t, 87.95 / 2);

    CHECK(!pc_take_warnings());
    const pc_ray rough[] = {down(431250.4f, 5412780.85f), down(431250.4f, 5412780.85f)};
    OK(pc_nearest(scene, NULL, rough, 2, hits));
    const char *warning = pc_take_warnings();
    CHECK(warning && strstr(warning, "float32") && !pc_take_warnings());
    pc_scene_free(scene);
}

static void strides_and_filters(const pc_scene *scene) {
    const struct {
        float position[3];
        uint32_t colour;
    } eyes[] = {{{0, 0, 9}, 1}, {{0, 0, 1.5f}, 2}, {{0, 0, 9}, 3}};
    const float ends[] = {0, 0, 1, 0, 0, 8};
    pc_filter filters[] = {pc_default_filter(), pc_default_filter(), pc_default_filter()};
    uint8_t blocked[6];
    pc_batch batch = pc_default_batch(PC_SEGMENT_GRID);
    batch.starts = pc_floats(eyes[0].position, 3);
    batch.starts.stride = sizeof eyes[0];
    batch.towards = pc_floats(ends, 2);
    OK(ask(scene, 0, "any", &batch, blocked, 6));
    CHECK(memcmp(blocked, "\1\0\0\1\1\0", 6) == 0);

    batch.source = PC_SEGMENTS;
    batch.towards.count = 1;
    batch.filters = filters;
    filters[2].ignore = BALL;
    OK(ask(scene, 0, "any", &batch, blocked, 6));
    CHECK(memcmp(blocked, "\1\0\0", 3) == 0);
    filters[2].ignore = PC_NO_SHAPE;
    filters[2].mask = 2;
    filters[0].t_max = 4;
    OK(ask(scene, 0, "any", &batch, blocked, 6));
    CHECK(memcmp(blocked, "\0\0\0", 3) == 0);
}

static void grid(const pc_scene *scene) {
    const double corners[] = {-1, -1, 0, 1, 1, 6};
    float distances[3];
    pc_batch batch = pc_default_batch(PC_GRID);
    batch.starts = pc_doubles(corners, 2);
    batch.cells[0] = batch.cells[1] = 1;
    batch.cells[2] = 3;
    OK(ask(scene, PC_SIGNED, "distance", &batch, distances, 3));
    NEAR(distances[1], -1);
    NEAR(distances[2], 1);
}

static void fans(const pc_scene *scene) {
    const float directions[] = {0, 0, 5, 0, 3, 4}, weights[] = {2, 0.5f};
    const float starts[] = {0, 0, 0.1f, 5, 0, 0.1f, -8, 0, 1}, up[] = {0, 0, 1, 0, 0, 1, 0, 0, 1};
    const float overturned[] = {1, 0, 0, 0, 1, 0, 0, 0, 1, 0, 0, 0};
    pc_fan *fan = NULL;
    pc_sum sums[3];
    float light[3], ranges[6];
    OK(pc_fan_new(pc_floats(directions, 2), weights, &fan));
    pc_batch batch = pc_default_batch(PC_FAN);
    batch.starts = pc_floats(starts, 3);
    batch.fan = fan;
    OK(ask(scene, PC_SUM, "any", &batch, sums, 3));
    CHECK(sums[0].hits == 1 && sums[0].weight == 2 && sums[1].hits == 2 && sums[2].hits == 0);
    OK(ask(scene, 0, "exposure", &batch, light, 3));
    CHECK(light[0] == 0.5f && light[1] == 1.25f && light[2] == 2.5f);

    batch.normals = up;
    OK(ask(scene, PC_COSINE | PC_VERIFY, "exposure", &batch, light, 3));
    NEAR(light[2], 2 + 0.5 * 0.8);
    batch.rotations = overturned;
    INVALID("keep one", ask(scene, 0, "range", &batch, ranges, 6));
    batch.normals = NULL;
    OK(ask(scene, 0, "range", &batch, ranges, 6));
    NEAR(ranges[4], 1);
    NEAR(ranges[5], 1.25);
    pc_fan_free(fan);

    OK(pc_fan_new(pc_floats(NULL, 0), NULL, &fan));
    batch.fan = fan;
    OK(ask(scene, PC_VERIFY, "exposure", &batch, light, 3));
    CHECK(light[2] == 0 && !pc_take_warnings());
    pc_fan_free(fan);
}

static void cameras(const pc_scene *scene) {
    pc_camera camera = pc_default_camera(5, 3);
    camera.position[2] = 10;
    camera.rotation[0] = 1;
    camera.rotation[3] = 0;
    pc_hit hits[15];
    float depths[15];
    pc_batch batch = pc_default_batch(PC_PIXELS);
    pc_results results = pc_default_results(hits, 14);
    batch.camera = &camera;
    results.depths = depths;
    FAILS(PC_ERROR_SHORT_BUFFER, "15 rows", pc_cast(scene, NULL, "nearest", &batch, &results));
    results.capacity = results.rows;
    OK(pc_cast(scene, NULL, "nearest", &batch, &results));
    CHECK(hits[7].shape == BALL);
    NEAR(hits[7].t, 5.7);
    NEAR(depths[7], 6);
    NEAR(depths[0], 10);

    const float right[] = {5, 1.5f, 0}, inward[] = {3.75f, 1.5f, 0};
    batch.source = PC_SCREEN_POINTS;
    batch.starts = pc_floats(right, 1);
    OK(pc_cast(scene, NULL, "nearest", &batch, &results));
    CHECK(!(hits[0].flags & PC_HIT) && isnan(depths[0]));
    batch.starts = pc_floats(inward, 1);
    camera.kind = PC_ORTHOGRAPHIC;
    camera.extent = 6;
    OK(pc_cast(scene, NULL, "nearest", &batch, &results));
    CHECK(hits[0].shape == CRATE);

    // The same view as matrices, whose near plane is at 1 and whose far plane is at 11.
    const float depth_rows[3][2] = {{-0.1f, -0.1f}, {0.1f, 1.1f}, {-0.2f, -1.2f}};
    camera.view[0] = camera.view[5] = camera.view[10] = camera.view[15] = 1;
    camera.view[14] = -10;
    camera.projection[0] = camera.projection[5] = 0.1f;
    camera.projection[15] = 1;
    for (uint32_t i = 0; i < 3; i++) {
        camera.kind = PC_MATRICES + i;
        camera.projection[10] = depth_rows[i][0];
        camera.projection[14] = depth_rows[i][1];
        OK(pc_cast(scene, NULL, "nearest", &batch, &results));
        CHECK(hits[0].shape == CRATE);
        NEAR(hits[0].t, 6.5);
    }
}

void test_sources(uint32_t backend) {
    pc_scene *scene = yard(backend);
    doubles_on_a_map(backend);
    strides_and_filters(scene);
    grid(scene);
    fans(scene);
    cameras(scene);
    pc_scene_free(scene);
}
