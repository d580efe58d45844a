// The unit normal of each hit's front face, in the world. src/verify/normal.rs bounds its error.
//
// A hit names its shape by id and its triangle by index, and the device has no way back from either.
// So a normal is worked out during the traversal, just before its hit is offered.

// One for each of `hits`.
@group(0) @binding(7) var<storage, read_write> normals: array<array<f32, 3>>;

// Of the hit on offer, and of the first on this mesh. They have any length.
var<private> normal: vec3f;
var<private> held_normal: vec3f;

fn face_plane(plane_normal: vec3f) {
    normal = plane_normal;
}

fn face_triangle(pack: u32, lane: u32) {
    let corners = load_triangle(pack, vec3u(0u, 1u, 2u), lane);
    let u = rescaled(fence(corners[1] - corners[0]));
    let v = rescaled(fence(corners[2] - corners[0]));
    face_local(rescaled(fenced_cross(u, v)), load_shape(instance.slot).rows);
}

fn face_local(local: vec3f, rows: array<vec4f, 3>) {
    normal = turn_back(rows, local);
}

fn hold_normal() {
    held_normal = normal;
}

fn resume_normal() {
    normal = held_normal;
}

fn store_normal(place: u32) {
    let unit = direction_and_length(normal);
    normals[place] = array(unit.x, unit.y, unit.z);
}

fn copy_normal(source: u32, place: u32) {
    normals[place] = normals[source];
}

fn clear_normal(place: u32) {
    normals[place] = array<f32, 3>();
}
