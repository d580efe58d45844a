// Making scenes, and changing them.

#include "check.h"

static float range(const pc_scene *scene, float x, float y) {
    const pc_ray ray = down(x, y);
    float t;
    OK(pc_ranges(scene, NULL, &ray, 1, &t));
    return t;
}

static void moves(pc_scene *scene) {
    const uint32_t ids[] = {BALL, CRATE}, with_unknown[] = {BALL, 77};
    const double matrix[] = {2, 0, 0, 0, 0, 2, 0, 0, 0, 0, 2, 0, 0, 0, 5, 1};
    pc_transform transforms[] = {pc_transform_at(0, 0, 4), pc_transform_at(5, 0, 2)};
    pc_scene *before = NULL;
    OK(pc_scene_clone(scene, &before));
    INVALID("shape 77", pc_scene_move(scene, with_unknown, 2, transforms, NULL));
    NEAR(range(scene, 0, 0), 6);
    transforms[1].scale[2] = 3;
    OK(pc_scene_move(scene, ids, 2, transforms, NULL));
    NEAR(range(scene, 0, 0), 5);
    NEAR(range(scene, 5, 0), 5);
    OK(pc_scene_move(scene, ids, 1, NULL, matrix));
    NEAR(range(scene, 0, 0), 3);
    NEAR(range(before, 0, 0), 6);
    pc_scene_free(before);

    double read[16];
    OK(pc_scene_matrix(scene, CRATE, read));
    CHECK(read[0] == 1 && read[10] == 3 && read[12] == 5 && read[14] == 2 && read[15] == 1);
    read[14] = 3;
    OK(pc_scene_move(scene, ids + 1, 1, NULL, read));
    NEAR(range(scene, 5, 0), 4);
    INVALID("shape 77", pc_scene_matrix(scene, 77, read));
    OK(pc_scene_sizes(scene, CRATE, read));
    CHECK(read[0] == 2 && read[2] == 2);
    OK(pc_scene_sizes(scene, BALL, read));
    CHECK(read[0] == 1 && isnan(read[1]));
    OK(pc_scene_sizes(scene, FLOOR, read));
    CHECK(isnan(read[0]));

    OK(pc_scene_set_layers(scene, BALL, 0));
    OK(pc_scene_remove(scene, CRATE));
    CHECK(range(scene, 0, 0) == 10 && range(scene, 5, 0) == 10);
    INVALID("shape 2", pc_scene_remove(scene, CRATE));
}

static void meshes(pc_scene *scene) {
    const double raised[] = {-10, -10, 1, 10, -10, 1, 10, 10, 1, -10, 10, 1}, spacing[] = {2, 4};
    const double matrix[] = {1, 0, 0, 0, 0, 1, 0, 0, 0, 0, 1, 0, 100, 0, 2, 1};
    const float heights[] = {0, 2, NAN, 0, 2, 4};
    pc_shape_options shape = pc_default_shape_options();
    uint32_t id;
    shape.matrix = matrix;
    OK(pc_scene_add_instance(scene, &shape, FLOOR, &id));
    OK(pc_scene_set_vertices(scene, FLOOR, pc_doubles(raised, 4)));
    CHECK(id == 3 && range(scene, -5, 5) == 9 && range(scene, 95, 5) == 8);

    shape.matrix = NULL;
    shape.transform = pc_transform_at(50, 0, 0);
    OK(pc_scene_add_heightfield(scene, &shape, heights, 2, 3, spacing, NULL));
    NEAR(range(scene, 51, 3), 9);
    CHECK(isinf(range(scene, 53.5f, 0.5f)));
}

static void json_and_names(void) {
    pc_scene *scene = yard(PC_BACKEND_AUTO);
    uint32_t first;
    size_t shapes, length;
    double bounds[6];
    char name[3];
    OK(pc_scene_name(scene, BALL, name, sizeof name, &length));
    CHECK(strcmp(name, "ba") == 0 && length == 4);
    OK(pc_scene_name(scene, FLOOR, NULL, 0, &length));
    CHECK(length == 0);

    INVALID("shape 9", pc_scene_edit(scene, "{\"remove\": [1, 9]}", NULL));
    OK(pc_scene_edit(scene,
                     "{\"add\": [{\"type\": \"sphere\", \"radius\": 12}], \"remove\": [2],"
                     " \"shapes\": [{\"id\": 1, \"radius\": 11}]}",
                     &first));
    OK(pc_scene_describe(scene, &shapes, bounds));
    CHECK(first == 3 && shapes == 3 && bounds[0] == -12 && bounds[5] == 14);
    pc_scene_free(scene);
}

static void files(void) {
    const char obj[] = "v 0 0 0\nv 1 0 0\nv 0 1 0\no a\nf 1 2 3\no b\nf 1 3 2\nf 1 2\n";
    const char with_path[] =
        "{\"shapes\": [{\"type\": \"mesh\", \"path\": \"examples/room.obj\"}]}";
    pc_scene_options options = pc_default_scene_options();
    pc_scene *scene = NULL;
    size_t shapes;
    options.split_objects = 1;
    OK(pc_scene_read("two.obj", obj, sizeof obj - 1, &options, &scene));
    const char *warning = pc_take_warnings();
    CHECK(warning && strstr(warning, "two.obj"));
    OK(pc_scene_describe(scene, &shapes, NULL));
    CHECK(shapes == 2);
    pc_scene_free(scene);

    INVALID("path", pc_scene_read("a.json", with_path, sizeof with_path - 1, NULL, &scene));
    CHECK(scene == NULL);
    INVALID("line 2", pc_scene_read("a.obj", "v 0 0 0\nf 1 2 x\n", 16, NULL, &scene));
    FAILS(PC_ERROR_IO, "missing.obj", pc_scene_load("missing.obj", NULL, &scene));
}

void test_edits(void) {
    pc_scene *scene = yard(PC_BACKEND_CPU);
    moves(scene);
    meshes(scene);
    pc_scene_free(scene);
    json_and_names();
    files();
}
