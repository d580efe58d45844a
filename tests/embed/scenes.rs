//! Scenes whose answers can be read off.

use planecast::{Camera, Hit, Mesh, Ray, Rect, Scene, Transform};

/// Tile `i` is 10 wide, at x = 10 i and z = i.
pub fn stairs(len: u32) -> Scene {
    let mut scene = Scene::new();
    for i in 0..len {
        scene.add(Rect::new([10.0; 2]).with_transform(step(i, i as f32))).unwrap();
    }
    scene
}

pub fn step(i: u32, z: f32) -> Transform {
    Transform::at([10.0 * i as f32, 0.0, z])
}

/// The overlay's point over tile `i`. It meets depth z at t = z + 100.
pub fn over(i: u32) -> [f32; 2] {
    [10.0 * i as f32 + 1.0, 2.0]
}

pub fn rays_over(len: u32) -> Vec<Ray> {
    (0..len).map(|i| Camera::overlay().ray(over(i))).collect()
}

/// More rectangles in one place than a device will visit for one ray. They show their backs to
/// `over(0)`, and one more tile lies under `over(1)`.
pub fn pile() -> Scene {
    let mut scene = Scene::new();
    scene.add(Rect::new([10.0; 2]).with_transform(step(1, 1.0))).unwrap();
    let turned = Transform::IDENTITY.with_rotation([0.0, 1.0, 0.0, 0.0]);
    for _ in 0..40_000 {
        scene.add(Rect::new([10.0; 2]).with_transform(turned)).unwrap();
    }
    scene
}

/// Its corners are 4 from the origin.
pub fn octahedron() -> Mesh {
    let vertices = [[4.0, 0.0, 0.0], [0.0, 4.0, 0.0], [0.0, 0.0, 4.0]];
    let vertices = vertices.into_iter().chain(vertices.map(|v: [f32; 3]| v.map(|x| -x)));
    let faces =
        [[0, 1, 2], [1, 3, 2], [3, 4, 2], [4, 0, 2], [1, 0, 5], [3, 1, 5], [4, 3, 5], [0, 4, 5]];
    Mesh::new(vertices, faces).unwrap()
}

/// The shape's number and t.
pub fn met(hit: &Hit) -> Option<(u32, f32)> {
    assert!(!hit.is_unfinished());
    hit.shape().map(|id| (id.index(), hit.t()))
}
