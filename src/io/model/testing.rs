//! What the tests of every model format share.

use crate::io::testing::in_memory;
use crate::io::{Error, Reader};

pub type Corners = [[f32; 3]; 3];

pub const SQUARE: [Corners; 2] = [
    [[0.0, 0.0, 0.0], [1.5, 0.0, 0.0], [1.5, 2.0, 0.0]],
    [[0.0, 0.0, 0.0], [1.5, 2.0, 0.0], [0.0, 2.0, 0.0]],
];

pub fn corners(name: &str, bytes: impl AsRef<[u8]>) -> Result<Vec<Corners>, Error> {
    let mesh = Reader::new().model(in_memory(name, bytes.as_ref()))?.to_mesh()?;
    let corners = |triangle: &[u32; 3]| triangle.map(|index| mesh.vertices()[index as usize]);
    Ok(mesh.triangles().iter().map(corners).collect())
}

#[track_caller]
pub fn assert_refused(name: &str, bytes: impl AsRef<[u8]>, expected: &str) {
    let message = corners(name, bytes).unwrap_err().to_string();
    assert!(message.contains(name) && message.contains(expected), "{message}");
}

/// A damaged file must give a scene with finite bounds, or a printable refusal that names it.
pub fn assert_sound_or_refused(name: &str, bytes: &[u8]) {
    let reader = Reader::new().with_auto_origin().with_split_objects(true);
    let scene = reader.scene(in_memory(name, bytes)).map(|file| {
        assert!(file.bounds().iter().flatten().flatten().all(|it| it.is_finite()));
    });
    for error in [scene.err(), corners(name, bytes).err()].into_iter().flatten() {
        assert_eq!(error.file(), name);
        assert!(!error.to_string().contains(char::is_control), "{error:?}");
    }
}
