// A stand-in for libvulkan.so.1 that passes every call on to the one at LOADER, and imitates what
// hardware drivers do. Each variable is a number, and 0 when it is not set.
//
// FAULTY_TYPE    Calls the adapter integrated (1) or discrete (2), so that `auto` will use it.
// FAULTY_SKIP    Skips this dispatch, counted from 1, or all of them if it is -1.
// FAULTY_CUT     Leaves out the last workgroup of each row, as if a watchdog had come just too soon.
// FAULTY_LOSE    Loses the device at each submit that holds a dispatch.
// FAULTY_DELAY   Adds this many microseconds to a submit for each of its workgroups.
// FAULTY_SPOIL   Turns the shaders' subtractions of floats into additions.
// FAULTY_NAN     Does what fast math may: gives each comparison with a NaN the opposite result, and
//                takes a float's bits to be below those of infinity, where it sees that constant.
//
// These two change the process's clock, and so need this library in LD_PRELOAD too.
//
// FAULTY_FAST    This many workgroups take no time at all, or every one if it is -1.
// FAULTY_COMPILE Each pipeline takes this many more milliseconds to compile.
//
// On standard error it reports each device that is opened, the bytes of each copy between buffers, and
// for each submit its workgroups and the bytes of all staging buffers.
#define _GNU_SOURCE
#include <dlfcn.h>
#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/syscall.h>
#include <time.h>
#include <unistd.h>

// From vulkan_core.h and spirv.h, which the tests then have no need of.
enum { DEVICE_LOST = -4, SPIRV_HEADER_WORDS = 5, OP_F_ADD = 129, OP_F_SUB = 131 };
enum { SPIRV_ID_BOUND = 3, OP_CONSTANT = 43, OP_CONSTANT_COMPOSITE = 44, OP_BITCAST = 124 };
enum { OP_U_LESS_THAN = 176, OP_U_LESS_THAN_EQUAL = 178, OP_BITWISE_AND = 199 };
// Each ordered comparison is followed by its unordered twin.
enum { OP_F_ORD_EQUAL = 180, OP_F_UNORD_GREATER_THAN_EQUAL = 191, TRANSFER_SOURCE = 1 };
typedef struct { uint32_t api_version, driver_version, vendor, device, type; } Properties;
typedef struct { int tag; void *next; Properties properties; } Properties2;
typedef struct { int tag; void *next; uint32_t flags; size_t size; uint32_t *code; } ModuleInfo;
typedef struct { int tag; void *next; uint32_t flags; uint64_t size; uint32_t usage; } BufferInfo;
typedef struct { uint64_t from, to, size; } Region;

static void *(*instance_address)(void *, const char *), *(*device_address)(void *, const char *);
static void (*properties)(void *, Properties *), (*properties2)(void *, Properties2 *);
static void (*dispatch)(void *, uint32_t, uint32_t, uint32_t);
static int (*submit)(void *, uint32_t, void *, void *);
static int (*create_device)(void *, void *, void *, void *);
static int (*create_module)(void *, ModuleInfo *, void *, void *);
static int (*create_pipelines)(void *, void *, uint32_t, void *, void *, void *);
static int (*create_buffer)(void *, BufferInfo *, void *, void **);
static void (*destroy_buffer)(void *, void *, void *);
static void (*copy_buffer)(void *, void *, void *, uint32_t, Region *);
static int (*wait_until_idle)(void *);
static int dispatches;
static uint32_t pending_workgroups, submitted_workgroups;
static struct { void *buffer; uint64_t size; } staging[4096];
static uint64_t staging_bytes;
static _Atomic int64_t added_nanoseconds;

int clock_gettime(clockid_t clock, struct timespec *time) {
    int failed = syscall(SYS_clock_gettime, clock, time);
    if (!failed && clock == CLOCK_MONOTONIC) {
        int64_t shown = time->tv_sec * 1000000000ll + time->tv_nsec + added_nanoseconds;
        *time = (struct timespec){shown / 1000000000, shown % 1000000000};
    }
    return failed;
}

static int64_t now(void) {
    struct timespec time;
    clock_gettime(CLOCK_MONOTONIC, &time);
    return time.tv_sec * 1000000000ll + time.tv_nsec;
}

static int setting(const char *name) {
    const char *value = getenv(name);
    return value ? atoi(value) : 0;
}

static void disguise(Properties *adapter) {
    if (setting("FAULTY_TYPE")) adapter->type = setting("FAULTY_TYPE");
}

static void on_properties(void *adapter, Properties *out) {
    properties(adapter, out);
    disguise(out);
}

static void on_properties2(void *adapter, Properties2 *out) {
    properties2(adapter, out);
    disguise(&out->properties);
}

static int on_create_device(void *adapter, void *info, void *allocator, void *device) {
    fprintf(stderr, "faulty: opened\n");
    return create_device(adapter, info, allocator, device);
}

static void assume_finite(uint32_t *code, uint32_t *end) {
    enum { OTHER, INFINITY_BITS, FLOAT_BITS };
    char *kinds = calloc(code[SPIRV_ID_BOUND], 1);
    for (uint32_t *op = code + SPIRV_HEADER_WORDS; op < end; op += *op >> 16) {
        uint32_t name = *op & 0xffff;
        if (name == OP_CONSTANT && op[3] == 0x7f800000) kinds[op[2]] = INFINITY_BITS;
        if (name == OP_BITCAST) kinds[op[2]] = FLOAT_BITS;
        if (name == OP_CONSTANT_COMPOSITE || name == OP_BITWISE_AND) kinds[op[2]] = kinds[op[3]];
        if (name == OP_U_LESS_THAN && kinds[op[3]] == FLOAT_BITS && kinds[op[4]] == INFINITY_BITS) {
            *op += OP_U_LESS_THAN_EQUAL - OP_U_LESS_THAN, op[4] = op[3];
        }
        if (name >= OP_F_ORD_EQUAL && name <= OP_F_UNORD_GREATER_THAN_EQUAL) *op ^= 1;
    }
    free(kinds);
}

static int on_create_module(void *device, ModuleInfo *info, void *allocator, void *module) {
    uint32_t *end = info->code + info->size / sizeof *end;
    if (setting("FAULTY_NAN")) assume_finite(info->code, end);
    if (setting("FAULTY_SPOIL")) {
        for (uint32_t *op = info->code + SPIRV_HEADER_WORDS; op < end; op += *op >> 16) {
            if ((*op & 0xffff) == OP_F_SUB) *op += OP_F_ADD - OP_F_SUB;
        }
    }
    return create_module(device, info, allocator, module);
}

static int on_create_pipelines(void *device, void *cache, uint32_t count, void *infos, void *allocator,
                               void *pipelines) {
    added_nanoseconds += setting("FAULTY_COMPILE") * 1000000ll;
    return create_pipelines(device, cache, count, infos, allocator, pipelines);
}

// Puts a staging buffer in the place of another. Either may be null.
static void replace_staging(void *old, void *buffer, uint64_t size) {
    for (size_t i = 0; i < sizeof staging / sizeof *staging; i++) {
        if (staging[i].buffer != old) continue;
        staging_bytes += size - staging[i].size;
        staging[i].buffer = buffer, staging[i].size = size;
        return;
    }
}

static int on_create_buffer(void *device, BufferInfo *info, void *allocator, void **buffer) {
    int failed = create_buffer(device, info, allocator, buffer);
    if (!failed && info->usage == TRANSFER_SOURCE) replace_staging(NULL, *buffer, info->size);
    return failed;
}

static void on_destroy_buffer(void *device, void *buffer, void *allocator) {
    replace_staging(buffer, NULL, 0);
    destroy_buffer(device, buffer, allocator);
}

static void on_copy_buffer(void *commands, void *from, void *to, uint32_t count, Region *regions) {
    for (uint32_t i = 0; i < count; i++) fprintf(stderr, "faulty: copied %lu\n", regions[i].size);
    copy_buffer(commands, from, to, count, regions);
}

static void on_dispatch(void *commands, uint32_t x, uint32_t y, uint32_t z) {
    pending_workgroups += x * y * z;
    if (++dispatches == setting("FAULTY_SKIP") || setting("FAULTY_SKIP") < 0) return;
    dispatch(commands, x - (setting("FAULTY_CUT") != 0), y, z);
}

static int on_submit(void *queue, uint32_t count, void *submits, void *fence) {
    uint32_t workgroups = pending_workgroups;
    pending_workgroups = 0;
    int is_fast = submitted_workgroups < (uint32_t)setting("FAULTY_FAST");
    submitted_workgroups += workgroups;
    if (workgroups) {
        fprintf(stderr, "faulty: submitted %u\nfaulty: staging %lu\n", workgroups, staging_bytes);
        if (setting("FAULTY_LOSE")) return DEVICE_LOST;
        if (!is_fast) usleep(workgroups * setting("FAULTY_DELAY"));
    }
    int64_t start = now();
    int failed = submit(queue, count, submits, fence);
    if (is_fast) {
        wait_until_idle(queue);
        added_nanoseconds -= now() - start;
    }
    return failed;
}

#define HOOK(vulkan_name, hooked) \
    if (found && !strcmp(name, vulkan_name)) return hooked = found, on_##hooked;

static void *on_device_address(void *device, const char *name) {
    void *found = device_address(device, name);
    if (!wait_until_idle) wait_until_idle = device_address(device, "vkQueueWaitIdle");
    HOOK("vkCreateShaderModule", create_module)
    HOOK("vkCreateComputePipelines", create_pipelines)
    HOOK("vkCreateBuffer", create_buffer)
    HOOK("vkDestroyBuffer", destroy_buffer)
    HOOK("vkCmdCopyBuffer", copy_buffer)
    HOOK("vkCmdDispatch", dispatch)
    HOOK("vkQueueSubmit", submit)
    return found;
}

void *vkGetInstanceProcAddr(void *instance, const char *name) {
    if (!instance_address) {
        instance_address = dlsym(dlopen(LOADER, RTLD_NOW | RTLD_DEEPBIND), "vkGetInstanceProcAddr");
    }
    void *found = instance_address(instance, name);
    HOOK("vkGetDeviceProcAddr", device_address)
    HOOK("vkGetPhysicalDeviceProperties", properties)
    HOOK("vkGetPhysicalDeviceProperties2", properties2)
    HOOK("vkGetPhysicalDeviceProperties2KHR", properties2)
    HOOK("vkCreateDevice", create_device)
    return found;
}
