//! Reads a scene from JSON, or from one mesh file.

use std::collections::HashMap;
use std::collections::hash_map::Entry;
use std::path::{Path, PathBuf};

use planecast::{Mesh, Plane, Rect, Scene, Shape, ShapeId, Transform};

use crate::failure::Failure;
use crate::input::{excerpt, folder_of};
use crate::json::{Document, Object};
use crate::mesh_file;

/// This many rectangles take about 8 GB.
const MAX_SHAPES: usize = 1 << 24;

const SHAPE_KEYS: &[&str] = &["type", "layers", "order"];
const TRANSFORM_KEYS: &[&str] = &["position", "rotation", "scale"];
const PLANE_KEYS: &[&str] = &["normal", "distance"];
const RECT_KEYS: &[&str] = &["size", "pivot", "padding", "clip"];
const MESH_KEYS: &[&str] = &["path", "vertices", "triangles"];

pub fn read(path: &Path) -> Result<Scene, Failure> {
    let mut scene = Scene::new();
    if mesh_file::is_mesh_file(path) {
        let shape = read_mesh(path)?.placed(Transform::IDENTITY);
        scene.add(shape).map_err(|error| in_file(path, error))?;
        return Ok(scene);
    }

    let expected = "a scene is {\"shapes\": [...]}, or a file that ends in .obj or .stl";
    let document = Document::read(path, expected)?;
    let root = document.root("scene")?;
    root.allow_only(&[&["shapes"]])?;
    let mut meshes = MeshFiles { folder: folder_of(path), loaded: HashMap::new() };
    let shapes: Vec<_> = root.required("shapes")?;
    if shapes.len() > MAX_SHAPES {
        let problem = format!(
            "has {} items, and the limit is {MAX_SHAPES}; join them into meshes, or split the scene",
            shapes.len()
        );
        return Err(root.refuse("shapes", problem));
    }
    for (index, value) in shapes.into_iter().enumerate() {
        let object = root.child(format!("shape {index}"), value)?;
        scene.add(shape(&object, &mut meshes)?).map_err(|error| object.locate(error))?;
    }
    Ok(scene)
}

fn shape(object: &Object<'_>, meshes: &mut MeshFiles<'_>) -> Result<Shape, Failure> {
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

fn plane(object: &Object<'_>) -> Result<Shape, Failure> {
    object.allow_only(&[SHAPE_KEYS, PLANE_KEYS])?;
    let normal: [f32; 3] = object.required("normal")?;
    Ok(Plane::from_raw(normal, object.required("distance")?).into())
}

fn rect(object: &Object<'_>) -> Result<Shape, Failure> {
    object.allow_only(&[SHAPE_KEYS, RECT_KEYS, TRANSFORM_KEYS])?;
    let mut rect = Rect::new(object.required::<[f32; 2]>("size")?);
    rect = object.apply::<_, [f32; 2]>("pivot", rect, Rect::with_pivot)?;
    rect = object.apply::<_, [f32; 4]>("padding", rect, Rect::with_padding)?;
    let clip = object.optional("clip")?.map(ShapeId::new);
    Ok(Shape::from(rect.with_transform(transform(object)?)).with_clip(clip))
}

fn mesh(object: &Object<'_>, meshes: &mut MeshFiles<'_>) -> Result<Shape, Failure> {
    object.allow_only(&[SHAPE_KEYS, MESH_KEYS, TRANSFORM_KEYS])?;
    let is_inline = object.has("vertices") || object.has("triangles");
    let mesh = match (object.optional::<String>("path")?, is_inline) {
        (Some(path), false) => meshes
            .get(&path)
            .map_err(|why| object.refuse("path", format_args!("cannot be loaded: {why}")))?,
        (None, true) => {
            let vertices: Vec<[f32; 3]> = object.required("vertices")?;
            let triangles: Vec<[u32; 3]> = object.required("triangles")?;
            Mesh::new(vertices, triangles).map_err(|error| object.locate(error))?
        }
        _ => return Err(object.refuse("path", "or else `vertices` and `triangles` must be given")),
    };
    Ok(mesh.placed(transform(object)?))
}

fn transform(object: &Object<'_>) -> Result<Transform, Failure> {
    let mut transform = Transform::IDENTITY;
    transform = object.apply::<_, [f32; 3]>("position", transform, Transform::with_position)?;
    transform = object.apply::<_, [f32; 4]>("rotation", transform, Transform::with_rotation)?;
    object.apply::<_, [f32; 3]>("scale", transform, Transform::with_scale)
}

/// The mesh files of one scene, each loaded once however its path is spelt.
struct MeshFiles<'a> {
    folder: &'a Path,
    loaded: HashMap<PathBuf, Mesh>,
}

impl MeshFiles<'_> {
    fn get(&mut self, relative: &str) -> Result<Mesh, Failure> {
        // A scene saved on Windows should load anywhere.
        let path = self.folder.join(relative.replace('\\', "/"));
        let key = path.canonicalize().map_err(|it| Failure::cannot_read(path.display(), it))?;
        Ok(match self.loaded.entry(key) {
            Entry::Occupied(entry) => entry.get().clone(),
            Entry::Vacant(entry) => entry.insert(read_mesh(&path)?).clone(),
        })
    }
}

fn read_mesh(path: &Path) -> Result<Mesh, Failure> {
    let (vertices, triangles) = mesh_file::read(path)?;
    Mesh::new(vertices, triangles).map_err(|error| in_file(path, error))
}

fn in_file(path: &Path, error: planecast::Error) -> Failure {
    Failure::bad_input(format!("{}: {error}", path.display()))
}

#[cfg(test)]
mod tests {
    use std::fs;

    use planecast::Geometry;
    use proptest::proptest;

    use super::*;
    use crate::camera_file;
    use crate::input::testing::{damaged, seeded, utf16, with_file};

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

    #[test]
    fn a_mesh_file_is_stored_once_however_it_is_spelt() {
        let text = r#"{"shapes": [{"type": "mesh", "path": "parts/a.obj"},
            {"type": "mesh", "path": "./parts/../parts/a.obj"},
            {"type": "mesh", "path": "parts\\a.obj"}]}"#;
        let scene = with_file("scene.json", text, |path| {
            let parts = path.with_file_name("parts");
            fs::create_dir(&parts).unwrap();
            fs::write(parts.join("a.obj"), "v 0 0 0\nv 1 0 0\nv 0 1 0\nf 1 2 3\n").unwrap();
            read(path).unwrap()
        });
        let addresses = scene.iter().map(|(_, shape)| match shape.geometry() {
            Geometry::Mesh(mesh, _) => mesh.vertices().as_ptr(),
            other => panic!("{other:?}"),
        });
        let addresses: Vec<_> = addresses.collect();
        assert_eq!(addresses, [addresses[0]; 3]);
    }

    proptest! {
        #![proptest_config(seeded())]

        #[test]
        fn a_damaged_scene_loads_or_is_refused_by_name(
            bytes in damaged(vec![SCENE.into(), utf16(SCENE, u16::to_le_bytes)]),
        ) {
            if let Err(failure) = with_file("damaged.json", bytes, read) {
                assert!(failure.exit_status() == 2 && failure.to_string().contains("damaged.json"));
            }
        }

        #[test]
        fn a_damaged_camera_loads_or_is_refused_by_name(
            bytes in damaged(CAMERAS.map(Vec::from).into()),
        ) {
            if let Err(failure) = with_file("damaged.json", bytes, camera_file::read) {
                assert!(failure.exit_status() == 2 && failure.to_string().contains("damaged.json"));
            }
        }
    }
}
