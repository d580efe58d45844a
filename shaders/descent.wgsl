// What all ways through a scene's trees share.

// Scenes without these get a kernel that needs far fewer registers.
override HAS_MESHES: bool;
override HAS_COLLIDERS: bool;

const ROOT: u32 = 0u;
// Markers that pass for leaves on the stack: one at its bottom, and one under a mesh's links.
const END: u32 = EMPTY;
const END_OF_MESH: u32 = EMPTY - 1u;

// A node may push three links, and a mesh under it one more.
fn is_stack_full() -> bool {
    return stack_holds(STACK_SIZE - 3u);
}

// Returns the first of some children, and leaves the others for later.
fn descend(entered: vec4u) -> u32 {
    if is_stack_full() {
        give_up();
        return END;
    }
    if entered.w != EMPTY { push(entered.w); }
    if entered.z != EMPTY { push(entered.z); }
    if entered.y != EMPTY { push(entered.y); }
    if entered.x != EMPTY {
        return entered.x;
    }
    return pop();
}
