//! Seeded shapes, rays and queries, all within a few units of the origin.

use std::array::from_fn;

use fastrand::Rng;
use planecast::{
    Collider, Geometry, Mesh, Plane, Query, Ray, RayFilter, Rect, Scene, Shape, ShapeId, Sort,
    Transform,
};

pub struct Random {
    pub rng: Rng,
    pub meshes: Vec<Mesh>,
}

impl Random {
    pub fn new(seed: u64) -> Self {
        let mut random = Self { rng: Rng::with_seed(seed), meshes: Vec::new() };
        random.meshes = [1, 7, 40].map(|triangles| random.mesh(triangles)).into();
        random
    }

    fn within<const N: usize>(&mut self, limit: f32) -> [f32; N] {
        from_fn(|_| (2.0 * self.rng.f32() - 1.0) * limit)
    }

    pub fn mesh(&mut self, triangles: u32) -> Mesh {
        let vertices: Vec<[f32; 3]> = (0..3 * triangles).map(|_| self.within(1.5)).collect();
        Mesh::new(vertices, (0..triangles).map(|i| [3 * i, 3 * i + 1, 3 * i + 2])).unwrap()
    }

    pub fn transform(&mut self) -> Transform {
        let scale = self.within::<3>(1.0).map(|value| value + 0.5f32.copysign(value));
        Transform::at(self.within(5.0)).with_rotation(self.within(1.0)).with_scale(scale)
    }

    pub fn id_in(&mut self, scene: &Scene) -> Option<ShapeId> {
        self.rng.choice(scene.iter()).map(|(id, _)| id)
    }

    /// A shape that `scene` accepts as its next.
    pub fn shape(&mut self, scene: &Scene) -> Shape {
        let earlier = self.id_in(scene).map(|id| (id, scene.get(id).unwrap()));
        let shape = match (self.rng.u8(..23), earlier) {
            (0, _) => Plane::from_normal_and_point(self.within(1.0), self.within(5.0)).into(),
            (1..4, _) => {
                self.meshes[self.rng.usize(..self.meshes.len())].clone().placed(self.transform())
            }
            // A twin ties with its original on every hit.
            (4..7, Some((_, twin))) => twin.clone(),
            (20, _) => Collider::Sphere { radius: 0.2 + self.rng.f32() }.placed(self.transform()),
            (21, _) => Collider::Capsule { radius: 0.5, height: 4.0 * self.rng.f32() }
                .placed(self.transform()),
            (22, _) => {
                Collider::Box { size: self.within(1.0).map(|v| v + 1.2) }.placed(self.transform())
            }
            (kind, _) => {
                let rect =
                    Rect::new(self.within(2.0).map(|v| v + 3.0)).with_pivot(self.within(1.0));
                let rect = rect.with_padding(self.within(0.7)).with_transform(self.transform());
                let clip = earlier.filter(|(_, shape)| {
                    kind < 11 && matches!(shape.geometry(), Geometry::Rect(_))
                });
                Shape::from(rect).with_clip(clip.map(|(id, _)| id))
            }
        };
        let order = [i32::MIN, -1, 0, 0, 1, i32::MAX][self.rng.usize(..6)];
        let shape = shape.with_two_sided(self.rng.u8(..5) == 0);
        shape.with_order(order).with_layers([1, 1, 2, 6, 1 << 31, 0][self.rng.usize(..6)])
    }

    pub fn scene(&mut self, shapes: usize) -> Scene {
        let mut scene = Scene::new();
        for _ in 0..shapes {
            let shape = self.shape(&scene);
            scene.add(shape).unwrap();
        }
        scene
    }

    /// A scene whose spheres and capsules are round, and some of whose other shapes are sheared.
    pub fn measurable_scene(&mut self, shapes: usize) -> Scene {
        let mut scene = self.scene(shapes);
        for (id, shape) in scene.clone().iter() {
            let (Some(old), slant) = (shape.transform(), self.within::<2>(2.0)) else { continue };
            let mut matrix = old.matrix();
            (0..3).for_each(|i| matrix[4 + i] += slant[0] * matrix[i] + slant[1] * matrix[8 + i]);
            let new = match shape.geometry() {
                Geometry::Rect(_) => old,
                Geometry::Collider(Collider::Sphere { .. } | Collider::Capsule { .. }, _) => {
                    old.with_scale([old.scale()[0]; 3])
                }
                _ if self.rng.bool() => Transform::from_matrix(matrix).unwrap(),
                _ => old,
            };
            scene.set_transform(id, new).unwrap();
        }
        scene
    }

    pub fn points(&mut self, len: usize) -> Vec<[f32; 3]> {
        (0..len).map(|_| self.within(7.0)).collect()
    }

    /// Each with a radius of its own, some of them 0, and other limits.
    pub fn radii(&mut self, len: usize) -> Vec<RayFilter> {
        let filter = |_| {
            let own = RayFilter::new().with_radius((self.rng.f32() - 0.1).max(0.0));
            let own = own.with_t_max(20.0 * self.rng.f32()).with_mask(self.rng.u32(1..8));
            own.with_ignore(ShapeId::new(self.rng.u32(..20)))
        };
        (0..len).map(filter).collect()
    }

    pub fn rays(&mut self, len: usize) -> Vec<Ray> {
        let ray = |_| {
            let (origin, target) = (self.within::<3>(8.0), self.within::<3>(4.0));
            // Some run along an axis, or in a plane of two.
            let flat = if self.rng.u8(..4) == 0 { self.rng.u8(1..7) } else { 0 };
            Ray::new(
                origin,
                from_fn(|i| if flat >> i & 1 == 1 { 0.0 } else { target[i] - origin[i] }),
            )
        };
        (0..len).map(ray).collect()
    }

    pub fn query(&mut self, sort: Sort) -> Query {
        let mut query = Query::new().with_sort(sort).with_cull_back(self.rng.u8(..4) == 0);
        if self.rng.bool() {
            query = query.with_t_min(4.0 * self.rng.f32()).with_t_max(5.0 + 10.0 * self.rng.f32());
        }
        if self.rng.bool() {
            query = query.with_max_hits(self.rng.u32(1..12));
        }
        query.with_mask([u32::MAX, u32::MAX, 1, 2 | 1 << 31][self.rng.usize(..4)])
    }
}
