// The benchmark's floor: reads each ray's six words and writes one, with no arithmetic but the XOR
// that keeps every load alive. Twin of src/bench/floor.rs.
//
// A group of n rays is read as six rows of n words, and its columns are folded into n results.

override WORKGROUP_SIZE: u32;
// Rays in a group.
override WIDTH: u32;
// Neighbouring quads that one invocation of `fold_quads` writes.
override REPEATS: u32;

// Two buffers, each in words of several sizes.
@group(0) @binding(0) var<storage> words: array<u32>;
@group(0) @binding(0) var<storage> quads: array<vec4u>;
@group(0) @binding(1) var<storage, read_write> folded_words: array<u32>;
@group(0) @binding(1) var<storage, read_write> folded_pairs: array<vec2u>;
@group(0) @binding(1) var<storage, read_write> folded_quads: array<vec4u>;

fn invocation_index(id: vec3u, workgroups: vec3u) -> u32 {
    return id.y * workgroups.x * WORKGROUP_SIZE + id.x;
}

fn fold_pair(pair: u32) -> vec2u {
    let folded = quads[3u * pair] ^ quads[3u * pair + 1u] ^ quads[3u * pair + 2u];
    return folded.xy ^ folded.zw;
}

// Groups of two.
@compute @workgroup_size(WORKGROUP_SIZE)
fn fold_pairs(@builtin(global_invocation_id) id: vec3u, @builtin(num_workgroups) workgroups: vec3u) {
    let pair = invocation_index(id, workgroups);
    if pair < arrayLength(&folded_pairs) {
        folded_pairs[pair] = fold_pair(pair);
    }
}

// A group of two from each quarter of the batch: the loads and stores of `cast_bulk`.
@compute @workgroup_size(WORKGROUP_SIZE)
fn fold_quarters(@builtin(global_invocation_id) id: vec3u, @builtin(num_workgroups) workgroups: vec3u) {
    let end = arrayLength(&folded_pairs);
    let quarter = (end + 3u) / 4u;
    let first = invocation_index(id, workgroups);
    if first < quarter {
        // The last quarter may be short. Its spare invocations repeat the last pair.
        let pairs = min(first + quarter * vec4u(0u, 1u, 2u, 3u), vec4u(end - 1u));
        let a = fold_pair(pairs.x);
        let b = fold_pair(pairs.y);
        let c = fold_pair(pairs.z);
        let d = fold_pair(pairs.w);
        folded_pairs[pairs.x] = a;
        folded_pairs[pairs.y] = b;
        folded_pairs[pairs.z] = c;
        folded_pairs[pairs.w] = d;
    }
}

// Groups of any multiple of four. In a wide one, neighbouring invocations read neighbouring bytes.
@compute @workgroup_size(WORKGROUP_SIZE)
fn fold_quads(@builtin(global_invocation_id) id: vec3u, @builtin(num_workgroups) workgroups: vec3u) {
    let row = WIDTH / 4u;
    let end = arrayLength(&folded_quads) / row * row;
    let first = invocation_index(id, workgroups) * REPEATS;
    for (var repeat = 0u; repeat < REPEATS; repeat++) {
        let quad = first + repeat;
        if quad < end {
            let top = quad / row * 6u * row + quad % row;
            folded_quads[quad] = quads[top] ^ quads[top + row] ^ quads[top + 2u * row]
                ^ quads[top + 3u * row] ^ quads[top + 4u * row] ^ quads[top + 5u * row];
        }
    }
}

// The rays after the last whole group, each as a group of one.
@compute @workgroup_size(WORKGROUP_SIZE)
fn fold_rest(@builtin(global_invocation_id) id: vec3u, @builtin(num_workgroups) workgroups: vec3u) {
    let rays = arrayLength(&folded_words);
    let ray = rays / WIDTH * WIDTH + invocation_index(id, workgroups);
    if ray < rays {
        let top = 6u * ray;
        folded_words[ray] = words[top] ^ words[top + 1u] ^ words[top + 2u]
            ^ words[top + 3u] ^ words[top + 4u] ^ words[top + 5u];
    }
}
