// Each query, and each option.

#include "check.h"

static void of_rays(const pc_scene *scene) {
    const pc_ray rays[] = {down(0, 0), down(5, 0.5f), down(-4, 6), down(30, 0)};
    pc_options options = pc_default_options();
    pc_hit hits[4], same[4];
    OK(pc_nearest(scene, NULL, rays, 4, hits));
    OK(pc_nearest(scene, &options, rays, 4, same));
    CHECK(hits[0].t == same[0].t && hits[1].t == same[1].t && hits[2].t == same[2].t);
    CHECK(hits[0].shape == BALL && hits[0].flags == (PC_HIT | PC_FRONT));
    CHECK(hits[1].shape == CRATE && hits[1].order == -7);
    CHECK(hits[2].shape == FLOOR && hits[2].primitive == 1 && !(hits[3].flags & PC_HIT));
    NEAR(hits[0].t, 6);
    NEAR(hits[2].u, 0.3);
    NEAR(hits[2].v, 0.5);

    uint8_t any[4] = {9, 9, 9, 9};
    uint32_t counts[4];
    float ranges[4];
    OK(pc_any(scene, NULL, rays, 4, any));
    OK(pc_count(scene, NULL, rays, 4, counts));
    OK(pc_ranges(scene, NULL, rays, 4, ranges));
    CHECK(any[0] == 1 && any[3] == 0 && counts[0] == 3 && counts[2] == 1 && isinf(ranges[3]));
    NEAR(ranges[1], 7.5);

    options.flags = PC_PER_SHAPE | PC_VERIFY;
    OK(pc_count(scene, &options, rays, 4, counts));
    CHECK(counts[0] == 2);
    options.flags = PC_CULL_BACK;
    options.t_min = 7;
    OK(pc_nearest(scene, &options, rays, 1, hits));
    CHECK(hits[0].shape == FLOOR);
    options = pc_default_options();
    options.flags = PC_SORT_DRAW;
    OK(pc_nearest(scene, &options, rays, 2, hits));
    CHECK(hits[1].shape == FLOOR);
    options = pc_default_options();
    options.mask = 2;
    options.t_max = 7;
    OK(pc_any(scene, &options, rays, 4, any));
    CHECK(!any[0] && !any[1]);
    options = pc_default_options();
    options.radius = 0.5f;
    OK(pc_nearest(scene, &options, rays, 4, hits));
    NEAR(hits[0].t, 5.5);

    const pc_ray leaving = {{-4, 6, 0}, {0, 0, 1}};
    options = pc_default_options();
    options.flags = PC_TOUCHING;
    OK(pc_any(scene, NULL, &leaving, 1, &any[0]));
    OK(pc_any(scene, &options, &leaving, 1, &any[1]));
    CHECK(!any[0] && any[1]);
    OK(pc_nearest(scene, NULL, NULL, 0, NULL));
}

static void lists(const pc_scene *scene) {
    const pc_ray rays[] = {down(0, 0), down(30, 0), down(-4, 6)};
    pc_hit hits[4];
    size_t offsets[4];
    hits[2].shape = 99;
    FAILS(PC_ERROR_SHORT_BUFFER, "4 rows", pc_all(scene, NULL, rays, 3, hits, 2, offsets));
    CHECK(offsets[3] == 4 && hits[1].shape == BALL && hits[2].shape == 99);
    FAILS(PC_ERROR_SHORT_BUFFER, "4 rows", pc_all(scene, NULL, rays, 3, NULL, 0, offsets));
    OK(pc_all(scene, NULL, rays, 3, hits, 4, offsets));
    CHECK(offsets[0] == 0 && offsets[1] == 3 && offsets[2] == 3 && hits[2].shape == FLOOR);

    pc_options options = pc_default_options();
    options.max_hits = 1;
    OK(pc_all(scene, &options, rays, 3, hits, 4, offsets));
    CHECK(offsets[3] == 2);
}

static void of_points(const pc_scene *scene) {
    const float points[] = {0, 0, 3.25f, -5, 5, 2};
    pc_options options = pc_default_options();
    uint8_t inside[2];
    float distances[2];
    pc_hit hits[4];
    size_t offsets[3];
    OK(pc_inside(scene, NULL, points, 2, inside));
    OK(pc_closest(scene, NULL, points, 2, hits));
    CHECK(inside[0] && !inside[1] && hits[0].shape == BALL && hits[1].shape == FLOOR);
    options.flags = PC_SIGNED;
    options.t_max = 1;
    OK(pc_distance(scene, &options, points, 2, distances));
    NEAR(distances[0], -0.75);
    CHECK(isinf(distances[1]));
    options = pc_default_options();
    options.radius = 3.5f;
    OK(pc_overlaps(scene, &options, points, 2, hits, 4, offsets));
    CHECK(offsets[1] == 2 && offsets[2] == 3 && hits[0].shape == BALL && hits[0].t == 0);
}

static void one_ray(const pc_scene *scene) {
    const pc_ray ray = down(0.6f, 0), past = down(30, 0);
    pc_hit hit;
    double point[3];
    float normal[3];
    OK(pc_raycast(scene, NULL, &ray, PC_NO_SHAPE, &hit, point, normal));
    NEAR(point[2], 3.8);
    NEAR(normal[0], 0.6);
    OK(pc_raycast(scene, NULL, &ray, BALL, &hit, point, NULL));
    CHECK(hit.shape == FLOOR && point[2] == 0);
    OK(pc_raycast(scene, NULL, &past, PC_NO_SHAPE, &hit, NULL, NULL));
    CHECK(!(hit.flags & PC_HIT));
}

void test_queries(uint32_t backend) {
    pc_scene *scene = yard(backend);
    of_rays(scene);
    lists(scene);
    of_points(scene);
    one_ray(scene);
    pc_scene_free(scene);
}
