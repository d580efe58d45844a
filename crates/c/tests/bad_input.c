// Each mistake gets a status, and a message that names it.

#include "check.h"

static const float triangle[] = {0, 0, 0, 1, 0, 0, 0, 1, 0};
static const uint32_t corners[] = {0, 1, 2}, beyond[] = {0, 1, 3};
static const double ones[] = {1, 1, 1, 1};

static void nulls(pc_scene *scene) {
    const pc_ray rays[] = {down(0, 0), down(0, 0)};
    pc_batch batch = pc_default_batch(PC_FAN);
    pc_hit hits[2];
    pc_results results = pc_default_results(hits, 2);
    pc_scene *other;
    for (size_t count = 1; count <= 2; count++) {
        INVALID("`scene` is null", pc_nearest(NULL, NULL, rays, count, hits));
        INVALID("is null", pc_nearest(scene, NULL, NULL, count, hits));
        INVALID("`out` is null", pc_nearest(scene, NULL, rays, count, NULL));
        INVALID("`offsets` is null", pc_all(scene, NULL, rays, count, hits, 2, NULL));
        INVALID("`offsets` is null", pc_overlaps(scene, NULL, triangle, count, hits, 2, NULL));
    }
    INVALID("`out` is null", pc_scene_matrix(scene, BALL, NULL));
    INVALID("`out` is null", pc_scene_sizes(scene, BALL, NULL));
    INVALID("`path` is null", pc_scene_load(NULL, NULL, &other));
    INVALID("`out` is null", pc_scene_new(NULL, NULL));
    INVALID("`out` is null", pc_scene_clone(scene, NULL));
    INVALID("`out` is null", pc_fan_new(pc_floats(triangle, 3), NULL, NULL));
    INVALID("`bytes` is null", pc_scene_read("a.obj", NULL, 5, NULL, &other));
    INVALID("`json` is null", pc_scene_edit(scene, NULL, NULL));
    INVALID("`kind` is null", pc_scene_add(scene, NULL, NULL, ones, 1, NULL));
    INVALID("`vertices` is null", pc_scene_set_vertices(scene, FLOOR, pc_floats(NULL, 4)));
    INVALID("`transforms` is null", pc_scene_move(scene, corners, 1, NULL, NULL));
    INVALID("`spacing` is null", pc_scene_add_heightfield(scene, NULL, triangle, 3, 3, NULL, NULL));
    INVALID("`query` is null", pc_cast(scene, NULL, NULL, &batch, &results));
    INVALID("`batch` is null", pc_cast(scene, NULL, "any", NULL, &results));
    INVALID("`results` is null", pc_cast(scene, NULL, "any", &batch, NULL));
    INVALID("`fan` is null", pc_cast(scene, NULL, "any", &batch, &results));
    batch.source = PC_PIXELS;
    INVALID("`camera` is null", pc_cast(scene, NULL, "any", &batch, &results));
    // A handle that was not made is null.
    pc_fan *fan = (pc_fan *)scene;
    other = scene;
    INVALID("`scene` is null", pc_scene_clone(NULL, &other));
    INVALID("`directions` is null", pc_fan_new(pc_floats(NULL, 3), NULL, &fan));
    CHECK(!other && !fan);
    pc_scene_free(other);
    pc_fan_free(fan);
}

static void counts(pc_scene *scene) {
    const pc_ray ray = down(0, 0);
    pc_vectors vertices = pc_floats(triangle, SIZE_MAX / 8);
    size_t offsets[2];
    pc_hit hit;
    INVALID("count", pc_nearest(scene, NULL, &ray, SIZE_MAX, &hit));
    INVALID("count", pc_nearest(scene, NULL, &ray, SIZE_MAX / sizeof ray + 2, &hit));
    INVALID("count", pc_closest(scene, NULL, triangle, SIZE_MAX / 2, &hit));
    INVALID("count", pc_all(scene, NULL, &ray, 1, &hit, SIZE_MAX / 4, offsets));
    INVALID("count", pc_scene_add_mesh(scene, NULL, vertices, corners, 1, NULL));
    INVALID("count", pc_scene_add_heightfield(scene, NULL, triangle, SIZE_MAX / 2, 4, ones, NULL));
    INVALID("heightfield", pc_scene_add_heightfield(scene, NULL, NULL, SIZE_MAX, 0, ones, NULL));
    vertices.count = 3;
    INVALID("count", pc_scene_add_mesh(scene, NULL, vertices, corners, SIZE_MAX, NULL));
    vertices.stride = 3;
    INVALID("stride", pc_scene_add_mesh(scene, NULL, vertices, corners, 1, NULL));
    INVALID("threads", pc_set_threads(UINT32_MAX));
}

// Their product is more segments than any machine has addresses for.
static void huge_grid(pc_scene *scene) {
    enum { SIDE = 1 << 22 };
    float *zeros = calloc(SIDE, 3 * sizeof *zeros);
    pc_batch batch = pc_default_batch(PC_SEGMENT_GRID);
    pc_results results = pc_default_results(NULL, 0);
    batch.starts = batch.towards = pc_floats(zeros, SIDE);
    INVALID("do not fit in memory", pc_cast(scene, NULL, "all", &batch, &results));
    free(zeros);
}

static void sizes(pc_scene *scene) {
    const pc_ray ray = down(0, 0);
    pc_hit hit;
    pc_scene *other;
    // It is only as large as it says, so that valgrind sees any read beyond that.
    uint32_t *tiny = malloc(sizeof *tiny);
    const uint32_t unknown[] = {0, 4, 4096};
    pc_batch batch = pc_default_batch(PC_PIXELS);
    pc_results results = pc_default_results(&hit, 1);
    batch.camera = (pc_camera *)tiny;
    for (size_t i = 0; tiny && i < 3; i++) {
        *tiny = unknown[i];
        INVALID("unknown size", pc_nearest(scene, (pc_options *)tiny, &ray, 1, &hit));
        INVALID("unknown size", pc_scene_new((pc_scene_options *)tiny, &other));
        INVALID("unknown size",
                pc_scene_add(scene, (pc_shape_options *)tiny, "box", ones, 3, NULL));
        INVALID("unknown size", pc_cast(scene, NULL, "any", (pc_batch *)tiny, &results));
        INVALID("unknown size", pc_cast(scene, NULL, "any", &batch, (pc_results *)tiny));
        INVALID("unknown size", pc_cast(scene, NULL, "any", &batch, &results));
    }
    free(tiny);
}

static void shapes(pc_scene *scene) {
    const pc_ray ray = down(0, 0);
    const double negative = -1;
    pc_shape_options shape = pc_default_shape_options();
    pc_hit hit;
    size_t count;
    INVALID("shape 9", pc_scene_set_layers(scene, 9, 1));
    INVALID("shape 9", pc_scene_name(scene, 9, NULL, 0, NULL));
    INVALID("shape 9", pc_raycast(scene, NULL, &ray, 9, &hit, NULL, NULL));
    INVALID("not in this scene", pc_scene_remove(scene, PC_NO_SHAPE));
    INVALID("no mesh", pc_scene_add_instance(scene, NULL, BALL, NULL));
    INVALID("has 4", pc_scene_set_vertices(scene, FLOOR, pc_floats(triangle, 3)));
    INVALID("triangles", pc_scene_add_mesh(scene, NULL, pc_floats(triangle, 3), beyond, 1, NULL));
    INVALID("\"cone\"", pc_scene_add(scene, NULL, "cone", ones, 1, NULL));
    INVALID("box with 3", pc_scene_add(scene, NULL, "box", ones, 2, NULL));
    INVALID("radius", pc_scene_add(scene, NULL, "sphere", &negative, 1, NULL));
    INVALID("UTF-8", pc_scene_add(scene, NULL, "\xff", ones, 1, NULL));
    shape.transform.position[0] = NAN;
    INVALID("position", pc_scene_add(scene, &shape, "sphere", ones, 1, NULL));
    INVALID("position", pc_scene_add_mesh(scene, &shape, pc_floats(triangle, 3), corners, 1, NULL));
    INVALID("plane", pc_scene_add(scene, &shape, "plane", ones, 4, NULL));
    memset(&shape.transform, 0, sizeof shape.transform);
    shape.transform.rotation[3] = 1;
    INVALID("`scale` is all zero", pc_scene_add(scene, &shape, "sphere", ones, 1, NULL));
    INVALID("`scale` is all zero", pc_scene_move(scene, corners, 1, &shape.transform, NULL));
    shape.transform = pc_transform_at(0, 0, 0);
    shape.transform.rotation[3] = 0;
    INVALID("rotation", pc_scene_add_instance(scene, &shape, FLOOR, NULL));
    INVALID("rotation", pc_scene_move(scene, corners, 1, &shape.transform, NULL));
    OK(pc_scene_describe(scene, &count, NULL));
    CHECK(count == 3);
}

static void casts(pc_scene *scene) {
    const pc_ray ray = down(0, 0);
    pc_options options = pc_default_options();
    pc_scene_options of_scene = pc_default_scene_options();
    pc_scene *other;
    pc_hit hits[3];
    of_scene.backend = 3;
    INVALID("backend", pc_scene_new(&of_scene, &other));
    options.t_max = NAN;
    INVALID("t_max", pc_nearest(scene, &options, &ray, 1, hits));
    options = pc_default_options();
    options.flags = 1u << 20;
    INVALID("unknown bit", pc_nearest(scene, &options, &ray, 1, hits));
    options.flags = PC_SIGNED;
    INVALID("closest or distance", pc_nearest(scene, &options, &ray, 1, hits));
    options.flags = PC_CULL_BACK;
    INVALID("cull_back", pc_closest(scene, &options, triangle, 1, hits));
    options.flags = PC_VERIFY;
    INVALID("pc_cast", pc_raycast(scene, &options, &ray, PC_NO_SHAPE, hits, NULL, NULL));

    pc_batch batch = pc_default_batch(PC_POINTS);
    pc_results results = pc_default_results(hits, 3);
    pc_filter filter = pc_default_filter();
    pc_camera camera = pc_default_camera(0, 0);
    float numbers[9];
    batch.starts = pc_floats(triangle, 3);
    batch.towards = pc_floats(triangle, 2);
    batch.camera = &camera;
    INVALID("use nearest, any", pc_cast(scene, NULL, "first", &batch, &results));
    INVALID("give rays", pc_cast(scene, NULL, "nearest", &batch, &results));
    batch.source = PC_RAYS;
    INVALID("3 rays but 2", pc_cast(scene, NULL, "nearest", &batch, &results));
    batch.starts.count = batch.towards.count = 1;
    INVALID("give points", pc_cast(scene, NULL, "closest", &batch, &results));
    INVALID("not a fan", pc_cast(scene, NULL, "exposure", &batch, &results));
    results.depths = numbers;
    INVALID("camera", pc_cast(scene, NULL, "nearest", &batch, &results));
    results.normals = numbers;
    INVALID("`normals` apply only", pc_cast(scene, NULL, "count", &batch, &results));
    results = pc_default_results(hits, 3);
    filter.ignore = 9;
    batch.filters = &filter;
    INVALID("filter 0", pc_cast(scene, NULL, "nearest", &batch, &results));
    batch.filters = NULL;
    batch.source = PC_GRID;
    INVALID("2 corners", pc_cast(scene, NULL, "inside", &batch, &results));
    batch.source = PC_PIXELS;
    INVALID("viewport", pc_cast(scene, NULL, "nearest", &batch, &results));
    camera.kind = 9;
    INVALID("kind", pc_cast(scene, NULL, "nearest", &batch, &results));
    batch.source = 99;
    INVALID("source", pc_cast(scene, NULL, "nearest", &batch, &results));
}

void test_bad_input(void) {
    pc_scene *scene = yard(PC_BACKEND_CPU);
    nulls(scene);
    counts(scene);
    huge_grid(scene);
    sizes(scene);
    shapes(scene);
    casts(scene);
    pc_scene_free(scene);
}
