//! A scene with every kind of shape, and rays at it.

use planecast::bench::closed_mesh;
use planecast::{Collider, FanDirections, FanOrigin, Mesh, Plane, Ray, Rect, Scene, Transform};

/// The mesh is large enough for a build to ask rayon for threads.
pub fn scene() -> Scene {
    let (vertices, triangles) = closed_mesh(40_000);
    let mut scene = Scene::new();
    scene.add(Mesh::new(vertices, triangles).unwrap().placed(Transform::IDENTITY)).unwrap();
    scene.add(Plane::from_raw([0.0, 0.0, 1.0], -9.0)).unwrap();
    scene.add(Rect::new([1.0, 3.0]).with_transform(Transform::at([1.0, 0.0, -2.0]))).unwrap();
    let capsule = Collider::Capsule { radius: 0.3, height: 2.0 };
    scene.add(capsule.placed(Transform::at([-1.5, 0.0, 0.0]))).unwrap();
    scene.add(Collider::Box { size: [1.0; 3] }.placed(Transform::at([0.0, 1.5, 3.0]))).unwrap();
    scene
}

pub fn plane() -> Plane {
    Plane::from_raw([0.0, 0.6, 0.8], -1.0)
}

fn grid(side: usize) -> impl Iterator<Item = [f32; 2]> {
    let place = move |step: usize| 4.0 * (step as f32 + 0.37) / side as f32 - 2.0;
    (0..side * side).map(move |index| [place(index % side), place(index / side)])
}

pub fn rays(side: usize) -> Vec<Ray> {
    grid(side).map(|[x, y]| Ray::new([0.1, 0.2, -6.0], [x, y, 6.0])).collect()
}

pub fn points() -> Vec<[f32; 3]> {
    grid(30).map(|[x, y]| [x, y, 0.1]).collect()
}

pub fn fan() -> (Vec<FanOrigin>, FanDirections) {
    let origins = grid(6).map(|[x, y]| FanOrigin::at([x, y, -4.0])).collect();
    (origins, FanDirections::weighted(grid(7).map(|[x, y]| ([x, 0.2 * y, y], 0.25))).unwrap())
}
