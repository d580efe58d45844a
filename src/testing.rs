//! Inputs and assertions that the unit tests share.

use bytemuck::Pod;

/// Values made of floats of every kind: ordinary, whole, tiny, huge, special and random bits.
pub fn awkward<T: Pod>(seed: u64, len: usize) -> Vec<T> {
    const SPECIAL: [f32; 10] = [
        0.0,
        -0.0,
        1.0,
        f32::INFINITY,
        f32::NAN,
        f32::MAX,
        f32::MIN_POSITIVE,
        1e-45,
        1e-44,
        1.2e-44,
    ];
    let mut random = fastrand::Rng::with_seed(seed);
    let mut floats = Vec::new();
    for _ in 0..len {
        let usual = random.u8(..8);
        for _ in 0..size_of::<T>() / 4 {
            let kind = if random.u8(..8) == 0 { random.u8(..8) } else { usual };
            let magnitude = match kind {
                0 => f32::from_bits(random.u32(..)),
                1 => SPECIAL[random.usize(..SPECIAL.len())],
                2 => f32::from_bits(random.u32(..0x0200_0000)),
                3 => f32::from(random.u8(..4)),
                _ => random.f32() * 10.0,
            };
            floats.push(if random.bool() { magnitude } else { -magnitude });
        }
    }
    bytemuck::pod_collect_to_vec(&floats)
}

/// Any NaN equals any NaN.
#[track_caller]
pub fn assert_same_bits(found: &[f32], expected: &[f32]) {
    assert_eq!(found.len(), expected.len());
    for (index, (a, b)) in found.iter().zip(expected).enumerate() {
        let same = a.to_bits() == b.to_bits() || (a.is_nan() && b.is_nan());
        assert!(same, "item {index} of {} is {a:e}, not {b:e}", found.len());
    }
}

/// Rough ground over about the unit square, with a few holes.
pub fn rough_field(seed: u64) -> crate::Heightfield {
    let mut random = fastrand::Rng::with_seed(seed);
    let mut height = || if random.u8(..40) == 0 { f32::NAN } else { 0.2 * random.f32() };
    let heights = Vec::from_iter((0..19 * 38).map(|_| height()));
    crate::Heightfield::new(heights, 38, [0.03, -0.0625]).unwrap()
}

/// A closed, bumpy ball around the origin, of radius about 1, with its front faces outwards.
pub fn bumpy_ball(seed: u64, rings: u32, segments: u32) -> (Vec<[f32; 3]>, Vec<[u32; 3]>) {
    use std::f32::consts::{PI, TAU};
    let mut random = fastrand::Rng::with_seed(seed);
    let mut vertices = vec![[0.0, 0.0, 1.0], [0.0, 0.0, -1.0]];
    for ring in 1..rings {
        for segment in 0..segments {
            let (down, round) =
                (PI * ring as f32 / rings as f32, TAU * segment as f32 / segments as f32);
            let radius = 0.8 + 0.4 * random.f32();
            vertices.push(
                [down.sin() * round.cos(), down.sin() * round.sin(), down.cos()]
                    .map(|v| v * radius),
            );
        }
    }
    let index = |ring: u32, segment: u32| match ring {
        0 => 0,
        _ if ring == rings => 1,
        _ => 2 + (ring - 1) * segments + segment % segments,
    };
    let mut triangles = Vec::new();
    for (ring, segment) in
        (0..rings).flat_map(|ring| (0..segments).map(move |segment| (ring, segment)))
    {
        let [a, b, c, d] =
            [(0, 0), (1, 0), (1, 1), (0, 1)].map(|(r, s)| index(ring + r, segment + s));
        triangles.extend(
            [[a, b, c], [a, c, d]].into_iter().filter(|[a, b, c]| a != b && b != c && a != c),
        );
    }
    (vertices, triangles)
}

/// Closed three-sided rods between scattered points within 4 of zero. Their boxes all overlap, so a
/// mesh of them gets a split tree.
pub fn rods(seed: u64, count: u32) -> (Vec<[f32; 3]>, Vec<[u32; 3]>) {
    let (mut vertices, mut triangles) = (Vec::new(), Vec::new());
    let mut random = fastrand::Rng::with_seed(seed);
    for first in (0..6 * count).step_by(6) {
        for end in [(); 2].map(|()| [(); 3].map(|()| 8.0 * random.f32() - 4.0)) {
            let corner = |axis| std::array::from_fn(|i| end[i] + if i == axis { 0.2 } else { 0.0 });
            vertices.extend([0, 1, 2].map(corner));
        }
        let sides =
            (0..3).flat_map(|a| [[a, (a + 1) % 3, 3 + a], [(a + 1) % 3, 3 + (a + 1) % 3, 3 + a]]);
        triangles.extend(sides.chain([[2, 1, 0], [3, 4, 5]]).map(|it| it.map(|i| first + i)));
    }
    (vertices, triangles)
}

/// A triangle around the z axis, so many times in one mesh, which is placed so many times.
pub fn pile(faces: usize, copies: usize) -> crate::Scene {
    let corners = [[-9.0, -9.0, 0.0], [9.0, -9.0, 0.0], [0.0, 9.0, 0.0]];
    let mesh = crate::Mesh::new(corners, vec![[0, 1, 2]; faces]).unwrap();
    let mut scene = crate::Scene::new();
    for _ in 0..copies {
        scene.add(mesh.placed(crate::Transform::IDENTITY)).unwrap();
    }
    scene
}

/// A ray that hits every triangle of a [`pile`].
pub fn through() -> crate::Ray {
    crate::Ray::new([0.0, 0.0, -1.0], [0.0, 0.0, 1.0])
}
