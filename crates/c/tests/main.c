// Runs the C tests on the CPU, or with the argument `gpu` those that cast, on a device. With
// `no-gpu` it expects to find no driver, and with `SPOIL` or `LOSE` one with that fault.

#include "check.h"
#include <dirent.h>
#include <time.h>

void check(int holds, const char *claim, const char *file, int line) {
    if (!holds) {
        fprintf(stderr, "%s:%d: %s\nThe last error: %s\n", file, line, claim, pc_last_error());
        abort();
    }
}

pc_scene *yard(uint32_t backend) {
    const float corners[] = {-10, -10, 0, 10, -10, 0, 10, 10, 0, -10, 10, 0};
    const uint32_t triangles[] = {0, 1, 2, 0, 2, 3};
    const double radius = 1, size[] = {2, 2, 2};
    pc_scene_options options = pc_default_scene_options();
    pc_shape_options shape = pc_default_shape_options();
    pc_scene *scene = NULL;
    options.backend = backend;
    OK(pc_scene_new(&options, &scene));
    OK(pc_scene_add_mesh(scene, NULL, pc_floats(corners, 4), triangles, 2, NULL));
    shape.transform = pc_transform_at(0, 0, 3);
    shape.name = "ball";
    OK(pc_scene_add(scene, &shape, "sphere", &radius, 1, NULL));
    shape.transform = pc_transform_at(5, 0, 1.5);
    shape.name = NULL;
    shape.layers = 2;
    shape.order = -7;
    shape.transmittance = 0.5f;
    OK(pc_scene_add(scene, &shape, "box", size, 3, NULL));
    return scene;
}

pc_ray down(float x, float y) {
    pc_ray ray = {{x, y, 10}, {0, 0, -1}};
    return ray;
}

static int listed_threads(void) {
    DIR *tasks = opendir("/proc/self/task");
    int count = 0;
    for (struct dirent *it; tasks && (it = readdir(tasks));) {
        count += it->d_name[0] != '.';
    }
    CHECK(tasks && closedir(tasks) == 0);
    return count;
}

int thread_count(void) {
    // Linux lists a thread for a moment after it has been joined.
    const struct timespec pause = {0, 10000000};
    for (int i = 0; i < 20 && listed_threads() > 1; i++) {
        nanosleep(&pause, NULL);
    }
    return listed_threads();
}

// The thread's last error is gone by now.
static void fail_at_exit(void) { CHECK(pc_scene_remove(NULL, 0) && pc_last_error()); }

static void on_a_faulty_driver(int status, const char *words) {
    pc_scene *scene = yard(PC_BACKEND_GPU);
    pc_options options = pc_default_options();
    const pc_ray rays[] = {down(0.5f, 0), down(5, 0.5f), down(-3, 4)};
    pc_hit hits[3];
    options.flags = PC_VERIFY;
    FAILS(status, words, pc_nearest(scene, &options, rays, 3, hits));
    pc_scene_free(scene);
    pc_shutdown();
}

int main(int argc, char **argv) {
    uint32_t backend = argc > 1 && strcmp(argv[1], "gpu") == 0 ? PC_BACKEND_GPU : PC_BACKEND_CPU;
    CHECK(pc_abi_version() == PC_ABI_VERSION && atexit(fail_at_exit) == 0);
    if (argc > 1 && strcmp(argv[1], "no-gpu") == 0) {
        pc_scene_options options = pc_default_scene_options();
        pc_scene *scene = NULL;
        options.backend = PC_BACKEND_GPU;
        FAILS(PC_ERROR_GPU, "use the CPU backend", pc_scene_new(&options, &scene));
        test_queries(PC_BACKEND_AUTO);
        return 0;
    }
    if (argc > 1 && strcmp(argv[1], "SPOIL") == 0) {
        on_a_faulty_driver(PC_ERROR_WRONG_RESULT, "wrong");
        return 0;
    }
    if (argc > 1 && strcmp(argv[1], "LOSE") == 0) {
        on_a_faulty_driver(PC_ERROR_GPU, "lost");
        return 0;
    }
    test_queries(backend);
    test_sources(backend);
    if (backend == PC_BACKEND_CPU) {
        test_edits();
        test_bad_input();
        test_small_calls_start_no_thread();
        test_threads();
    }
    pc_shutdown();
    // A driver may keep threads of its own.
    CHECK(backend == PC_BACKEND_GPU || thread_count() == 1);
    puts("The C tests pass.");
    return 0;
}
