// The links that a traversal has yet to visit, with room for any usual tree.

// Over 256 bytes, or RADV keeps the stack in registers and indexes it by a tree of branches.
const STACK_SIZE: u32 = 67u;

var<private> stack: array<u32, STACK_SIZE>;
var<private> stack_top: u32;

fn open_stack(lane: u32) {}

fn stack_holds(links: u32) -> bool {
    return stack_top >= links;
}

fn push(link: u32) {
    stack[stack_top] = link;
    stack_top++;
}

fn pop() -> u32 {
    stack_top--;
    return stack[stack_top];
}
