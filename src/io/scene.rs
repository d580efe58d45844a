//! Reads a scene from JSON, or from one model.

use std::io::Read;

use super::error::{Error, ErrorKind, Problem};
use super::input::Input;
use super::json::{Document, Object};
use super::model;
use super::resolver::{MeshCache, Resolver};
use super::text::excerpt;
use crate::{Mesh, Plane, Rect, Scene, Shape, ShapeId, Transform};

/// This many rectangles take about 8 GB.
const MAX_SHAPES: usize = 1 << 24;

const SHAPE_KEYS: &[&str] = &["type", "layers", "order"];
const TRANSFORM_KEYS: &[&str] = &["position", "rotation", "scale"];
const PLANE_KEYS: &[&str] = &["normal", "distance"];
const RECT_KEYS: &[&str] = &["size", "pivot", "padding", "clip"];
const MESH_KEYS: &[&str] = &["path", "vertices", "triangles"];

/// What a scene file holds, from [`Reader::scene`](super::Reader::scene).
#[derive(Clone, Debug)]
pub struct SceneFile {
    scene: Scene,
}

impl SceneFile {
    /// The shapes. Each one's id is its place in the file, from 0.
    pub fn into_scene(self) -> Scene {
        self.scene
    }
}

pub fn read(input: Input<impl Read>, resolver: &Resolver<'_>) -> Result<SceneFile, Error> {
    let scene =
        if model::is_model(&input) { from_model(input)? } else { from_json(input, resolver)? };
    Ok(SceneFile { scene })
}

fn from_model(input: Input<impl Read>) -> Result<Scene, Error> {
    let (name, mut scene) = (input.name.clone(), Scene::new());
    let shape = model::read(input)?.to_mesh()?.placed(Transform::IDENTITY);
    scene.add(shape).map_err(|error| Error::new(&name, error.to_string()))?;
    Ok(scene)
}

fn from_json(input: Input<impl Read>, resolver: &Resolver<'_>) -> Result<Scene, Error> {
    let expected = "a scene is {\"shapes\": [...]}, or a file that ends in .obj or .stl";
    let document = Document::read(input, expected)?;
    let root = document.root("scene")?;
    root.allow_only(&[&["shapes"]])?;
    let shapes: Vec<_> = root.required("shapes")?;
    if shapes.len() > MAX_SHAPES {
        let problem = format!(
            "has {} items, and the limit is {MAX_SHAPES}; join them into meshes, or split the scene",
            shapes.len()
        );
        return Err(root.refuse("shapes", Problem::too_large(problem)));
    }
    let (mut scene, mut meshes) = (Scene::new(), MeshCache::new(resolver));
    for (index, value) in shapes.into_iter().enumerate() {
        let object = root.child(format!("shape {index}"), value)?;
        scene.add(shape(&object, &mut meshes)?).map_err(|error| object.locate(error))?;
    }
    Ok(scene)
}

fn shape(object: &Object<'_>, meshes: &mut MeshCache<'_>) -> Result<Shape, Error> {
    let shape = match object.optional::<String>("type")?.as_deref() {
        Some("plane") => plane(object)?,
        Some("rect") => rect(object)?,
        Some("mesh") => mesh(object, meshes)?,
        other => {
            // A misspelt key is the likelier cause, and the more helpful one to name.
            object.allow_only(&[SHAPE_KEYS, PLANE_KEYS, RECT_KEYS, MESH_KEYS, TRANSFORM_KEYS])?;
            let found = other.map_or("missing".to_owned(), |text| excerpt(text.as_bytes()));
            let problem = format!("is {found}; use \"plane\", \"rect\" or \"mesh\"");
            return Err(object.refuse("type", problem));
        }
    };
    let shape = object.apply("layers", shape, Shape::with_layers)?;
    object.apply("order", shape, Shape::with_order)
}

fn plane(object: &Object<'_>) -> Result<Shape, Error> {
    object.allow_only(&[SHAPE_KEYS, PLANE_KEYS])?;
    let normal: [f32; 3] = object.required("normal")?;
    Ok(Plane::from_raw(normal, object.required("distance")?).into())
}

fn rect(object: &Object<'_>) -> Result<Shape, Error> {
    object.allow_only(&[SHAPE_KEYS, RECT_KEYS, TRANSFORM_KEYS])?;
    let mut rect = Rect::new(object.required::<[f32; 2]>("size")?);
    rect = object.apply::<_, [f32; 2]>("pivot", rect, Rect::with_pivot)?;
    rect = object.apply::<_, [f32; 4]>("padding", rect, Rect::with_padding)?;
    let clip = object.optional("clip")?.map(ShapeId::new);
    Ok(Shape::from(rect.with_transform(transform(object)?)).with_clip(clip))
}

fn mesh(object: &Object<'_>, meshes: &mut MeshCache<'_>) -> Result<Shape, Error> {
    object.allow_only(&[SHAPE_KEYS, MESH_KEYS, TRANSFORM_KEYS])?;
    let is_inline = object.has("vertices") || object.has("triangles");
    let mesh = match (object.optional::<String>("path")?, is_inline) {
        (Some(path), false) => meshes.get(&path).map_err(|why| {
            let problem = Problem::new(ErrorKind::Unresolved, format!("cannot be loaded: {why}"));
            object.refuse("path", problem).caused_by(why)
        })?,
        (None, true) => {
            let vertices: Vec<[f32; 3]> = object.required("vertices")?;
            let triangles: Vec<[u32; 3]> = object.required("triangles")?;
            Mesh::new(vertices, triangles).map_err(|error| object.locate(error))?
        }
        _ => return Err(object.refuse("path", "or else `vertices` and `triangles` must be given")),
    };
    Ok(mesh.placed(transform(object)?))
}

fn transform(object: &Object<'_>) -> Result<Transform, Error> {
    let mut transform = Transform::IDENTITY;
    transform = object.apply::<_, [f32; 3]>("position", transform, Transform::with_position)?;
    transform = object.apply::<_, [f32; 4]>("rotation", transform, Transform::with_rotation)?;
    object.apply::<_, [f32; 3]>("scale", transform, Transform::with_scale)
}

#[cfg(test)]
mod tests {
    use proptest::proptest;

    use crate::io::testing::{damaged, in_memory, seeded, utf16};
    use crate::io::{ErrorKind, Reader};

    const SCENE: &str = r#"{"shapes": [
        {"type": "plane", "normal": [0, 1, 0], "distance": -0.5e1, "layers": 3},
        {"type": "rect", "size": [2, 1], "rotation": [0, 1, 0, 1], "padding": [0, 0, 0, 0]},
        {"type": "rect", "size": [5, 5], "clip": 1, "order": -2},
        {"type": "mesh", "vertices": [[0, 0, 0], [1, 0, 0], [0, 1, 0]], "triangles": [[0, 1, 2]]}
    ]}"#;
    const CAMERAS: [&str; 2] = [
        r#"{"position": [0, 2, -1], "viewport": [0, 0, 9, 9], "near": 0.3, "fov_degrees": 60}"#,
        r#"{"view": [1,0,0,0, 0,1,0,0, 0,0,1,0, 0,0,0,1], "depth": "reversed",
            "projection": [1,0,0,0, 0,1,0,0, 0,0,0,-1, 0,0,0.1,0], "viewport": [0, 0, 9, 9]}"#,
    ];

    proptest! {
        #![proptest_config(seeded())]

        #[test]
        fn a_damaged_scene_loads_or_is_refused_by_name(
            bytes in damaged(vec![SCENE.into(), utf16(SCENE, u16::to_le_bytes)]),
        ) {
            if let Err(error) = Reader::new().scene(in_memory("damaged.json", &bytes)) {
                assert_eq!((error.kind(), error.file()), (ErrorKind::Invalid, "damaged.json"));
            }
        }

        #[test]
        fn a_damaged_camera_loads_or_is_refused_by_name(
            bytes in damaged(CAMERAS.map(Vec::from).into()),
        ) {
            if let Err(error) = Reader::new().camera(in_memory("damaged.json", &bytes)) {
                assert_eq!((error.kind(), error.file()), (ErrorKind::Invalid, "damaged.json"));
            }
        }
    }
}
