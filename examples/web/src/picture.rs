//! From hits to pixels.

use glam::Vec3;
use planecast::Hit;

/// The canvas in `page/index.html` has this size.
pub const WIDTH: usize = 800;
pub const HEIGHT: usize = 600;
pub const PIXELS: usize = WIDTH * HEIGHT;

const COLOURS: [[f32; 3]; 4] =
    [[120.0, 170.0, 240.0], [130.0, 210.0, 160.0], [225.0, 160.0, 200.0], [220.0, 210.0, 170.0]];

/// Lit from the eye, and transparent where nothing is hit.
pub fn shade(hits: &[(Hit, [f32; 3])], towards_eye: Vec3) -> Vec<u8> {
    let pixel = |&(hit, normal): &(Hit, [f32; 3])| {
        let Some(shape) = hit.shape() else { return [0; 4] };
        let light = 0.2 + 0.8 * towards_eye.dot(normal.into()).abs();
        let [red, green, blue] =
            COLOURS[shape.index() as usize % COLOURS.len()].map(|it| (it * light) as u8);
        [red, green, blue, u8::MAX]
    };
    hits.iter().map(pixel).collect::<Vec<_>>().into_flattened()
}
