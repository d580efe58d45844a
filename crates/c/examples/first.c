#include <planecast.h>
#include <stdio.h>

int main(int argc, char **argv) {
    const pc_ray rays[2] = {{{1, 2, 1}, {0, -1, 0}}, {{1, 2, 1}, {0, 1, 0}}};
    pc_hit hits[2];
    pc_scene *scene = NULL;

    int failed = pc_scene_load(argc > 1 ? argv[1] : "room.obj", NULL, &scene) ||
                 pc_nearest(scene, NULL, rays, 2, hits);
    if (failed) {
        fprintf(stderr, "%s\n", pc_last_error());
    }
    for (int i = 0; i < 2 && !failed; i++) {
        if (hits[i].flags & PC_HIT) {
            printf("ray %d hits triangle %u at %g\n", i, hits[i].primitive, hits[i].t);
        } else {
            printf("ray %d misses\n", i);
        }
    }
    pc_scene_free(scene);
    pc_shutdown();
    return failed;
}
