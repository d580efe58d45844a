//! A generated town, and the sun over it. Lengths are metres, and z is up.

use fastrand::Rng;

use super::random::between;

const LOT: f32 = 20.0;
const LOTS_ACROSS: usize = 30;

/// About 100,000 triangles: the ground, and on each lot a building of 3 × 3 wings.
pub fn town() -> (Vec<[f32; 3]>, Vec<[u32; 3]>) {
    const FACES: [[u32; 4]; 6] =
        [[0, 2, 3, 1], [4, 5, 7, 6], [0, 1, 5, 4], [2, 6, 7, 3], [0, 4, 6, 2], [1, 3, 7, 5]];
    let (mut vertices, mut triangles, mut random) = (vec![], vec![], Rng::with_seed(6));
    let mut add_box = |corners: [[f32; 3]; 2]| {
        let first = vertices.len() as u32;
        vertices.extend((0..8).map(|corner| [0, 1, 2].map(|i| corners[corner >> i & 1][i])));
        let faces = FACES.map(|face| face.map(|corner| first + corner));
        triangles.extend(faces.iter().flat_map(|&[a, b, c, d]| [[a, b, c], [a, c, d]]));
    };
    let side = LOT * LOTS_ACROSS as f32;
    add_box([[0.0, 0.0, -1.0], [side, side, 0.0]]);
    for lot in 0..LOTS_ACROSS * LOTS_ACROSS {
        let [width, depth] = [(); 2].map(|()| between(&mut random, 2.5, 5.0));
        let height = 6.0 + 30.0 * random.f32().powi(3);
        let [left, front] = [lot % LOTS_ACROSS, lot / LOTS_ACROSS].map(|at| LOT * at as f32 + 2.5);
        for wing in 0..9 {
            let [x, y] = [left + width * (wing % 3) as f32, front + depth * (wing / 3) as f32];
            add_box([[x, y, 0.0], [x + width, y + depth, height * between(&mut random, 0.5, 1.0)]]);
        }
    }
    (vertices, triangles)
}

/// The sun at 52° north, 25 times from its rising to its setting on each of 12 days of a year. Each
/// direction is weighted by the hours that it stands for. East is +x, and north +y.
pub fn sun_path() -> impl Iterator<Item = ([f32; 3], f32)> {
    const TIMES: usize = 25;
    let (sin_latitude, cos_latitude) = 52_f32.to_radians().sin_cos();
    (0..12 * TIMES).map(move |index| {
        let season = (30.0 * (index / TIMES) as f32 + 20.0).to_radians();
        let (north, across) = (-23.44_f32.to_radians() * season.cos()).sin_cos();
        let sunset = (-sin_latitude * north / (cos_latitude * across)).acos();
        let step = 2.0 * sunset / TIMES as f32;
        let (west, noon) = (step * ((index % TIMES) as f32 + 0.5) - sunset).sin_cos();
        let y = cos_latitude * north - sin_latitude * across * noon;
        let z = sin_latitude * north + cos_latitude * across * noon;
        ([-across * west, y, z], step.to_degrees() / 15.0)
    })
}
