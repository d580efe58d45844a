// The C side of overhead.rs.

#define _POSIX_C_SOURCE 200809L
#include <planecast.h>
#include <stdio.h>
#include <stdlib.h>
#include <time.h>

enum { MOST_RAYS = 1000000 };
static pc_ray rays[MOST_RAYS];
static pc_hit hits[MOST_RAYS];

static double now(void) {
    struct timespec time;
    clock_gettime(CLOCK_MONOTONIC, &time);
    return (double)time.tv_sec + (double)time.tv_nsec * 1e-9;
}

static int32_t run(const char *job, const pc_scene *scene, size_t count) {
    int32_t status = PC_OK;
    double point[3];
    float normal[3];
    if (job[0] == 'b') {
        return pc_nearest(scene, NULL, rays, count, hits);
    }
    for (size_t i = 0; i < count; i++) {
        status |= job[0] == 'o'
                      ? pc_nearest(scene, NULL, &rays[i], 1, &hits[i])
                      : pc_raycast(scene, NULL, &rays[i], PC_NO_SHAPE, &hits[i], point, normal);
    }
    return status;
}

int main(int argc, char **argv) {
    pc_scene_options options = pc_default_scene_options();
    options.backend = PC_BACKEND_CPU;
    pc_scene *scene = NULL;
    FILE *table = argc == 4 ? fopen(argv[2], "rb") : NULL;
    if (!table) {
        return 2;
    }
    size_t all = fread(rays, sizeof(pc_ray), MOST_RAYS, table);
    fclose(table);

    char job[16];
    int32_t status = pc_scene_load(argv[1], &options, &scene);
    while (status == PC_OK && fgets(job, sizeof job, stdin)) {
        size_t count = job[0] == 'b' ? all : strtoul(argv[3], NULL, 10), found = 0;
        double start = now();
        status = run(job, scene, count);
        double seconds = now() - start;
        for (size_t i = 0; i < count; i++) {
            found += hits[i].flags & PC_HIT;
        }
        printf("%.9f %zu\n", seconds, found);
        fflush(stdout);
    }
    fputs(pc_last_error(), stderr);
    pc_scene_free(scene);
    return status;
}
