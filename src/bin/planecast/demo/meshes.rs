//! Generated closed meshes.

use std::collections::HashMap;
use std::f32::consts::TAU;
use std::sync::Arc;

use planecast::vector::{cross, normalize};
use planecast::{Mesh, Result};

use super::space::{Vector, across, between, step};

/// A mesh, and a normal at each vertex for smooth shading.
#[derive(Clone)]
pub struct Model {
    pub mesh: Mesh,
    normals: Arc<[Vector]>,
}

impl Model {
    fn new(vertices: Vec<Vector>, triangles: Vec<[u32; 3]>) -> Result<Self> {
        let mut sums = vec![[0.0; 3]; vertices.len()];
        for corners in triangles.iter().map(|it| it.map(|index| index as usize)) {
            let [a, b, c] = corners.map(|index| vertices[index]);
            let normal = normalize(cross(normalize(between(a, b)), normalize(between(a, c))));
            corners.iter().for_each(|&index| sums[index] = step(sums[index], normal, 1.0));
        }
        let normals = sums.into_iter().map(normalize).collect();
        Ok(Self { mesh: Mesh::new(vertices, triangles)?, normals })
    }

    /// The local normal at a hit's barycentric weights.
    pub fn normal(&self, triangle: u32, [u, v]: [f32; 2]) -> Vector {
        let corners = self.mesh.triangles()[triangle as usize].into_iter().zip([1.0 - u - v, u, v]);
        corners
            .fold([0.0; 3], |sum, (index, weight)| step(sum, self.normals[index as usize], weight))
    }
}

/// A tube that winds `p` times around the z axis and `q` times through the hole of a torus.
pub fn torus_knot(p: f32, q: f32, thickness: f32) -> Result<Model> {
    const RINGS: u32 = 288;
    const SIDES: u32 = 28;
    let centre = |ring: f32| {
        let angle = TAU * ring / RINGS as f32;
        let radius = 1.0 + 0.45 * (q * angle).cos();
        [radius * (p * angle).cos(), radius * (p * angle).sin(), 0.5 * (q * angle).sin()]
    };
    let (mut vertices, mut triangles) = (Vec::new(), Vec::new());
    for ring in 0..RINGS {
        let at = ring as f32;
        let [right, up] = across(normalize(between(centre(at - 0.5), centre(at + 0.5))));
        for side in 0..SIDES {
            let (sin, cos) = (TAU * side as f32 / SIDES as f32).sin_cos();
            vertices.push(step(step(centre(at), right, thickness * cos), up, thickness * sin));
            let [a, b, c, d] = [(0, 0), (0, 1), (1, 1), (1, 0)]
                .map(|(i, j)| (ring + i) % RINGS * SIDES + (side + j) % SIDES);
            triangles.extend([[a, b, c], [a, c, d]]);
        }
    }
    Model::new(vertices, triangles)
}

/// The unit ball of a p-norm, as an octahedron split `splits` times: a sphere for a `power` of 2,
/// and ever closer to a cube above it.
pub fn ball(splits: u32, power: f32) -> Result<Model> {
    let mut vertices: Vec<Vector> = Vec::new();
    for sign in [1.0, -1.0] {
        vertices.extend([[sign, 0.0, 0.0], [0.0, sign, 0.0], [0.0, 0.0, sign]]);
    }
    let mut triangles = vec![
        [0, 1, 2],
        [1, 3, 2],
        [3, 4, 2],
        [4, 0, 2],
        [1, 0, 5],
        [3, 1, 5],
        [4, 3, 5],
        [0, 4, 5],
    ];
    for _ in 0..splits {
        let mut middles = HashMap::new();
        let mut middle = |a: u32, b: u32| {
            *middles.entry((a.min(b), a.max(b))).or_insert_with(|| {
                vertices.push(normalize(step(vertices[a as usize], vertices[b as usize], 1.0)));
                vertices.len() as u32 - 1
            })
        };
        let split = |[a, b, c]: [u32; 3]| {
            let [ab, bc, ca] = [middle(a, b), middle(b, c), middle(c, a)];
            [[a, ab, ca], [b, bc, ab], [c, ca, bc], [ab, bc, ca]]
        };
        triangles = triangles.into_iter().flat_map(split).collect();
    }
    for vertex in &mut vertices {
        let norm = vertex.iter().map(|it| it.abs().powf(power)).sum::<f32>().powf(power.recip());
        *vertex = vertex.map(|it| it / norm);
    }
    Model::new(vertices, triangles)
}
