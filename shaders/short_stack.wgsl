// In place of stack.wgsl, for a caller that casts a ray again with that if it overflows this one.
//
// naga clears every private variable, so each ray first writes the whole of the other stack to
// memory. Workgroup memory can be left as it is.

// Under 6 KiB in all, so that registers, and not this, limit a mesh kernel's workgroups on RDNA 2.
const STACK_SIZE: u32 = 23u;

// The lanes' stacks are interleaved, so that no two lanes meet in a bank.
var<workgroup> stack: array<u32, STACK_SIZE * WORKGROUP_SIZE>;
var<private> stack_top: u32;

fn open_stack(lane: u32) {
    stack_top = lane;
}

fn stack_holds(links: u32) -> bool {
    return stack_top >= links * WORKGROUP_SIZE;
}

fn push(link: u32) {
    stack[stack_top] = link;
    stack_top += WORKGROUP_SIZE;
}

fn pop() -> u32 {
    stack_top -= WORKGROUP_SIZE;
    return stack[stack_top];
}
