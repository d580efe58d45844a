//! Reads a camera from JSON: Unity's settings, or a renderer's matrices.

use std::io::Read;

use super::error::Error;
use super::input::Input;
use super::json::{Document, Object};
use crate::{Camera, Depth, MatrixCamera, UnityCamera, WorldCamera};

const UNITY_KEYS: &[&str] =
    &["position", "rotation", "near", "far", "fov_degrees", "orthographic_size"];
const MATRIX_KEYS: &[&str] = &["view", "projection", "depth", "scale_factor"];

pub fn read(input: Input<impl Read>) -> Result<WorldCamera, Error> {
    let document = Document::read(input, "a camera is a JSON object with a \"viewport\"")?;
    let camera = document.root("camera")?;
    camera.allow_only(&[&["viewport"], UNITY_KEYS, MATRIX_KEYS])?;

    let first_of = |keys: &[&'static str]| keys.iter().copied().find(|key| camera.has(key));
    let built = match (first_of(UNITY_KEYS), first_of(MATRIX_KEYS)) {
        (_, None) => WorldCamera::unity(
            unity(&camera)?,
            camera.optional::<[f64; 3]>("position")?.unwrap_or_default(),
        ),
        (None, Some(_)) => {
            let view = camera.required("view")?;
            WorldCamera::matrices(matrices(&camera)?, view)
        }
        (Some(unity), Some(matrix)) => {
            let problem =
                format!("cannot go with `{matrix}`; give Unity's settings or matrices, not both");
            return Err(camera.refuse(unity, problem));
        }
    };
    built.map_err(|error| camera.locate(error))
}

/// All but its position.
fn unity(camera: &Object<'_>) -> Result<UnityCamera, Error> {
    if camera.has("fov_degrees") && camera.has("orthographic_size") {
        return Err(camera.refuse("orthographic_size", "cannot go with `fov_degrees`; keep one"));
    }
    let mut builder = Camera::unity(camera.required::<[f32; 4]>("viewport")?);
    builder = camera.apply::<_, [f32; 4]>("rotation", builder, UnityCamera::rotation)?;
    builder = camera.apply("near", builder, UnityCamera::near)?;
    builder = camera.apply("far", builder, UnityCamera::far)?;
    builder = camera.apply("fov_degrees", builder, UnityCamera::fov_degrees)?;
    camera.apply("orthographic_size", builder, UnityCamera::orthographic_size)
}

/// All but its view.
fn matrices(camera: &Object<'_>) -> Result<MatrixCamera, Error> {
    let projection = camera.required("projection")?;
    let depth = match camera.optional::<String>("depth")?.as_deref() {
        Some("standard") => Depth::Standard,
        Some("reversed") => Depth::Reversed,
        Some("opengl") => Depth::OpenGl,
        _ => {
            let problem = "must be \"standard\" (near at 0), \"reversed\" (near at 1) or \
                           \"opengl\" (near at -1)";
            return Err(camera.refuse("depth", problem));
        }
    };
    let viewport: [f32; 4] = camera.required("viewport")?;
    let builder = Camera::matrices([0.0; 16], projection, depth, viewport);
    camera.apply("scale_factor", builder, MatrixCamera::scale_factor)
}
