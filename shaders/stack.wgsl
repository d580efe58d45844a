// The links that a traversal has yet to visit.

// Over 256 bytes, or RADV keeps the stack in registers and indexes it by a tree of branches.
const STACK_SIZE: u32 = 67u;

var<private> stack: array<u32, STACK_SIZE>;
var<private> stack_height: u32;

fn push(link: u32) {
    stack[stack_height] = link;
    stack_height++;
}

fn pop() -> u32 {
    stack_height--;
    return stack[stack_height];
}
