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
