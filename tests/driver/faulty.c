// A stand-in for libvulkan.so.1 that passes every call on to the one at LOADER, and imitates what
// hardware drivers do. Each variable is a number, and 0 when it is not set.
//
// FAULTY_TYPE    Calls the adapter integrated (1) or discrete (2), so that `auto` will use it.
// FAULTY_SKIP    Skips this dispatch, counted from 1, or all of them if it is -1.
// FAULTY_CUT     Leaves out the last workgroup of each row, as if a watchdog had come just too soon.
// FAULTY_LOSE    Loses the device at each submit that holds a dispatch.
// FAULTY_DELAY   Adds this many microseconds to a submit for each of its workgroups.
// FAULTY_SPOIL   Turns the shaders' subtractions of floats into additions.
//
// It reports each device that is opened, and each submit's workgroups, on standard error.
#define _GNU_SOURCE
#include <dlfcn.h>
#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

// From vulkan_core.h and spirv.h, which the tests then have no need of.
enum { DEVICE_LOST = -4, SPIRV_HEADER_WORDS = 5, OP_F_ADD = 129, OP_F_SUB = 131 };
typedef struct { uint32_t api_version, driver_version, vendor, device, type; } Properties;
typedef struct { int tag; void *next; Properties properties; } Properties2;
typedef struct { int tag; void *next; uint32_t flags; size_t size; uint32_t *code; } ModuleInfo;

static void *(*instance_address)(void *, const char *), *(*device_address)(void *, const char *);
static void (*properties)(void *, Properties *), (*properties2)(void *, Properties2 *);
static void (*dispatch)(void *, uint32_t, uint32_t, uint32_t);
static int (*submit)(void *, uint32_t, void *, void *);
static int (*create_device)(void *, void *, void *, void *);
static int (*create_module)(void *, ModuleInfo *, void *, void *);
static int dispatches;
static uint32_t pending_workgroups;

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

static int on_create_module(void *device, ModuleInfo *info, void *allocator, void *module) {
    if (setting("FAULTY_SPOIL")) {
        uint32_t *end = info->code + info->size / sizeof *end;
        for (uint32_t *op = info->code + SPIRV_HEADER_WORDS; op < end; op += *op >> 16) {
            if ((*op & 0xffff) == OP_F_SUB) *op += OP_F_ADD - OP_F_SUB;
        }
    }
    return create_module(device, info, allocator, module);
}

static void on_dispatch(void *commands, uint32_t x, uint32_t y, uint32_t z) {
    pending_workgroups += x * y * z;
    if (++dispatches == setting("FAULTY_SKIP") || setting("FAULTY_SKIP") < 0) return;
    dispatch(commands, x - (setting("FAULTY_CUT") != 0), y, z);
}

static int on_submit(void *queue, uint32_t count, void *submits, void *fence) {
    uint32_t workgroups = pending_workgroups;
    pending_workgroups = 0;
    if (workgroups) {
        fprintf(stderr, "faulty: submitted %u\n", workgroups);
        if (setting("FAULTY_LOSE")) return DEVICE_LOST;
        usleep(workgroups * setting("FAULTY_DELAY"));
    }
    return submit(queue, count, submits, fence);
}

#define HOOK(vulkan_name, hooked) \
    if (found && !strcmp(name, vulkan_name)) return hooked = found, on_##hooked;

static void *on_device_address(void *device, const char *name) {
    void *found = device_address(device, name);
    HOOK("vkCreateShaderModule", create_module)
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
