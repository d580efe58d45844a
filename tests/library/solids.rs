//! Small models, and the ways that tests place them.

use fastrand::Rng;
use glam::{DQuat, DVec3, Vec3};
use planecast::*;

/// Vertices in f64, as a user has them, and triangles.
#[derive(Clone, Default)]
pub struct Model(pub Vec<DVec3>, pub Vec<[u32; 3]>);

impl Model {
    /// Two faces each for the floor, the roof and the four walls, all outwards. The walls at the two
    /// ends of y are cut along different diagonals, and the others along the same.
    #[rustfmt::skip]
    pub fn cuboid(low: [f64; 3], high: [f64; 3]) -> Self {
        let ring = [[low[0], low[1]], [high[0], low[1]], [high[0], high[1]], [low[0], high[1]]];
        let vertices = [low[2], high[2]].into_iter().flat_map(|z| ring.map(|[x, y]| DVec3::new(x, y, z)));
        Self(vertices.collect(), vec![
            [0, 2, 1], [0, 3, 2], [4, 5, 6], [4, 6, 7], [0, 1, 5], [0, 5, 4],
            [1, 2, 6], [1, 6, 5], [2, 3, 7], [2, 7, 6], [3, 0, 7], [0, 4, 7],
        ])
    }

    pub fn cube(low: f64, high: f64) -> Self {
        Self::cuboid([low; 3], [high; 3])
    }

    /// A convex ball, whose first faces are around its top.
    pub fn ball(radius: f64) -> Self {
        let (rings, steps) = (12, 20);
        let at = |ring: u32, step: u32| ring * steps + step % steps;
        let vertex = |index: u32| {
            let turn = std::f64::consts::TAU * f64::from(index % steps) / f64::from(steps);
            let (sin, cos) =
                (std::f64::consts::PI * f64::from(index / steps) / f64::from(rings)).sin_cos();
            let sin = if index / steps == rings { 0.0 } else { sin };
            radius * DVec3::new(sin * turn.cos(), sin * turn.sin(), cos)
        };
        let quad = |i: u32| {
            let (r, s) = (i / steps, i % steps);
            [[at(r, s), at(r + 1, s), at(r + 1, s + 1)], [at(r, s), at(r + 1, s + 1), at(r, s + 1)]]
        };
        let mut ball = Self((0..(rings + 1) * steps).map(vertex).collect(), vec![]);
        let triangles = (0..rings * steps).flat_map(quad);
        ball.1 = triangles
            .filter(|it| (0..3).all(|i| ball.0[it[i] as usize] != ball.0[it[(i + 1) % 3] as usize]))
            .collect();
        ball
    }

    /// Square cells that face up, from zero on.
    pub fn terrain(cells: u32, step: f64, height: impl Fn(f64, f64) -> f64) -> Self {
        let side = cells + 1;
        let vertex = |i: u32| {
            let [x, y] = [i % side, i / side].map(|it| step * f64::from(it));
            DVec3::new(x, y, height(x, y))
        };
        let firsts = (0..cells * cells).map(|i| i / cells * side + i % cells);
        let triangles =
            firsts.flat_map(|k| [[k, k + 1, k + side + 1], [k, k + side + 1, k + side]]);
        Self((0..side * side).map(vertex).collect(), triangles.collect())
    }

    pub fn joined(parts: impl IntoIterator<Item = Self>) -> Self {
        parts.into_iter().fold(Self::default(), |Self(mut vertices, mut triangles), part| {
            triangles.extend(part.1.iter().map(|it| it.map(|index| index + vertices.len() as u32)));
            vertices.extend(part.0);
            Self(vertices, triangles)
        })
    }

    pub fn mapped(self, map: impl Fn(DVec3) -> DVec3) -> Self {
        Self(self.0.into_iter().map(map).collect(), self.1)
    }

    /// With only the faces whose index it `keeps`.
    pub fn part(self, keeps: impl Fn(usize) -> bool) -> Self {
        Self(
            self.0,
            self.1.into_iter().enumerate().filter(|it| keeps(it.0)).map(|it| it.1).collect(),
        )
    }

    pub fn flipped(self, mut flips: impl FnMut() -> bool) -> Self {
        Self(
            self.0,
            self.1
                .into_iter()
                .map(|[a, b, c]| if flips() { [a, c, b] } else { [a, b, c] })
                .collect(),
        )
    }

    pub fn unwelded(self) -> Self {
        let vertices = self.triangles().flatten().collect();
        Self(vertices, (0..self.1.len() as u32).map(|i| [3 * i, 3 * i + 1, 3 * i + 2]).collect())
    }

    pub fn triangles(&self) -> impl Iterator<Item = [DVec3; 3]> {
        self.1.iter().map(|it| it.map(|index| self.0[index as usize]))
    }

    pub fn mesh(&self) -> Mesh {
        Mesh::new(self.0.iter().map(|it| it.as_vec3()), self.1.iter().copied()).unwrap()
    }

    pub fn scene(&self) -> Scene {
        scene_of([self.mesh().placed(Transform::IDENTITY)])
    }
}

pub fn scene_of(shapes: impl IntoIterator<Item = impl Into<Shape>>) -> Scene {
    let mut scene = Scene::new();
    shapes.into_iter().for_each(|shape| _ = scene.add(shape).unwrap());
    scene
}

pub fn askew() -> DQuat {
    DQuat::from_axis_angle(DVec3::new(1.0, 2.0, 3.0).normalize(), 0.7)
}

pub fn placed(rotation: DQuat, position: DVec3) -> Transform {
    Transform::at(position.as_vec3()).with_rotation(rotation.as_quat())
}

/// A point in the cube from −1 to 1.
pub fn scatter(random: &mut Rng) -> DVec3 {
    DVec3::from_array([(); 3].map(|()| 2.0 * random.f64() - 1.0))
}

pub fn ray(origin: DVec3, direction: DVec3) -> Ray {
    Ray::from_raw(origin.as_vec3(), direction.as_vec3())
}

pub fn widen(point: [f32; 3]) -> DVec3 {
    Vec3::from(point).as_dvec3()
}
