//! The scene file format.

use std::io::Read;

use super::draft::{Draft, Entry, Form, Origins};
use super::file::WorldFile;
use crate::io::error::{Error, ErrorKind, Problem};
use crate::io::input::Input;
use crate::io::json::{Document, Object};
use crate::io::model::{EXTENSIONS, Loaded};
use crate::io::resolver::{ModelCache, Resolver};
use crate::io::text::excerpt;
use crate::io::warning::Warning;
use crate::world::surface::Surface;
use crate::world::vertices::Vertices;
use crate::{Collider, Placement, Rect, ShapeId, World, WorldGeometry};

const SHAPE_KEYS: &[&str] = &["type", "name", "layers", "order", "two_sided", "transmittance"];
const TRANSFORM_KEYS: &[&str] = &["position", "rotation", "scale", "matrix"];
const PLANE_KEYS: &[&str] = &["normal", "distance"];
const RECT_KEYS: &[&str] = &["size", "pivot", "padding", "clip"];
const MESH_KEYS: &[&str] = &["path", "vertices", "triangles"];
const FIELD_KEYS: &[&str] = &["path", "heights", "spacing"];
const COLLIDER_KEYS: &[&str] = &["radius", "height"];

pub fn read(
    input: Input<impl Read>,
    resolver: &Resolver<'_>,
    origins: Origins,
) -> Result<WorldFile, Error> {
    let expected = format!("a scene is {{\"shapes\": [...]}}, or a file that ends in {EXTENSIONS}");
    let (name, quota) = (input.name.clone(), input.quota.clone());
    let document = Document::read(input, &expected)?;
    let root = document.root("scene")?;
    root.allow_only(&[&["shapes"]])?;
    let shapes: Vec<_> = root.required("shapes")?;
    let limit = quota.most_shapes();
    if shapes.len() > limit {
        let problem = format!(
            "has {} items, and the limit is {limit}; join them into meshes, or split the scene",
            shapes.len()
        );
        return Err(root.refuse("shapes", Problem::too_large(problem)));
    }
    let object = |index: usize| root.child(format!("shape {index}"), shapes[index]);
    let (mut draft, mut models) = (Draft::default(), ModelCache::new(resolver, quota.clone()));
    for index in 0..shapes.len() {
        let entry = entry(&object(index)?, &mut draft, &mut models, origins)?;
        draft.entries.push(entry);
        models.check().map_err(|problem| Error::new(&name, problem))?;
    }
    draft.other_files = models.opened;
    let locate = |index, error| object(index).map_or_else(|it| it, |it| it.locate(error));
    draft.build(&name, origins, quota, locate)
}

fn entry(
    object: &Object<'_>,
    draft: &mut Draft,
    models: &mut ModelCache<'_>,
    origins: Origins,
) -> Result<Entry, Error> {
    let form = match object.optional::<String>("type")?.as_deref() {
        Some("plane") => plane(object)?,
        Some("rect") => rect(object)?,
        Some("mesh") => mesh(object, draft, models)?,
        Some("heightfield") => heightfield(object, models, origins)?,
        Some("sphere") => collider(object, &["radius"], || {
            Ok(Collider::Sphere { radius: object.required("radius")? })
        })?,
        Some("capsule") => collider(object, &["radius", "height"], || {
            Ok(Collider::Capsule {
                radius: object.required("radius")?,
                height: object.required("height")?,
            })
        })?,
        Some("box") => {
            collider(object, &["size"], || Ok(Collider::Box { size: object.required("size")? }))?
        }
        other => {
            // A misspelt key is the likelier cause, and the more helpful one to name.
            object.allow_only(&[
                SHAPE_KEYS,
                PLANE_KEYS,
                RECT_KEYS,
                MESH_KEYS,
                FIELD_KEYS,
                COLLIDER_KEYS,
                TRANSFORM_KEYS,
            ])?;
            let found = other.map_or("missing".to_owned(), |text| excerpt(text.as_bytes()));
            let problem = format!(
                "is {found}; use \"plane\", \"rect\", \"mesh\", \"heightfield\", \"sphere\", \"capsule\" or \"box\""
            );
            return Err(object.refuse("type", problem));
        }
    };
    Ok(Entry {
        form,
        placement: placement(object)?,
        clip: object.optional("clip")?.map(ShapeId::new),
        name: object.optional::<String>("name")?.map(Into::into),
        layers: object.optional("layers")?,
        order: object.optional("order")?,
        is_two_sided: object.optional("two_sided")?.unwrap_or(false),
        transmittance: object.optional("transmittance")?.unwrap_or(0.0),
    })
}

fn plane(object: &Object<'_>) -> Result<Form, Error> {
    object.allow_only(&[SHAPE_KEYS, PLANE_KEYS])?;
    let ([x, y, z], distance): ([f64; 3], _) =
        (object.required("normal")?, object.required("distance")?);
    Ok(Form::Ready(WorldGeometry::Plane([x, y, z, distance])))
}

fn rect(object: &Object<'_>) -> Result<Form, Error> {
    object.allow_only(&[SHAPE_KEYS, RECT_KEYS, TRANSFORM_KEYS])?;
    let mut rect = Rect::new(object.required::<[f32; 2]>("size")?);
    rect = object.apply::<_, [f32; 2]>("pivot", rect, Rect::with_pivot)?;
    rect = object.apply::<_, [f32; 4]>("padding", rect, Rect::with_padding)?;
    Ok(Form::Ready(rect.into()))
}

fn collider(
    object: &Object<'_>,
    keys: &[&'static str],
    read: impl FnOnce() -> Result<Collider, Error>,
) -> Result<Form, Error> {
    object.allow_only(&[SHAPE_KEYS, keys, TRANSFORM_KEYS])?;
    Ok(Form::Ready(read()?.into()))
}

fn mesh(
    object: &Object<'_>,
    draft: &mut Draft,
    models: &mut ModelCache<'_>,
) -> Result<Form, Error> {
    object.allow_only(&[SHAPE_KEYS, MESH_KEYS, TRANSFORM_KEYS])?;
    let is_inline = object.has("vertices") || object.has("triangles");
    match (object.optional::<String>("path")?, is_inline) {
        (Some(path), false) => {
            load(object, (models, &path), |surface, warnings| draft.keep(surface, warnings))
        }
        (None, true) => {
            let vertices = Vertices::Double(object.required("vertices")?);
            Ok(Form::Surface(
                draft.keep(Surface::new(vertices, object.required("triangles")?), &[]),
            ))
        }
        _ => Err(object.refuse("path", "or else `vertices` and `triangles` must be given")),
    }
}

fn heightfield(
    object: &Object<'_>,
    models: &mut ModelCache<'_>,
    origins: Origins,
) -> Result<Form, Error> {
    object.allow_only(&[SHAPE_KEYS, FIELD_KEYS, TRANSFORM_KEYS])?;
    if let Some(path) = object.optional::<String>("path")? {
        if let Some(key) = ["heights", "spacing"].into_iter().find(|key| object.has(key)) {
            return Err(object.refuse(key, "cannot go with `path`, since a raster has its own"));
        }
        return match load(object, (models, &path), |_, _| 0)? {
            raster @ Form::Raster(_) => Ok(raster),
            _ => Err(object.refuse("path", "is no .tif or .asc raster; use the type \"mesh\"")),
        };
    }
    let rows: Vec<Vec<Option<f64>>> = object.required("heights")?;
    let columns = rows.first().map_or(0, Vec::len);
    if let Some(row) = rows.iter().position(|it| it.len() != columns) {
        let problem = format!(
            "has {} in row {row}, but {columns} in row 0; use null for a hole",
            rows[row].len()
        );
        return Err(object.refuse("heights", problem));
    }
    let spacing = object.optional("spacing")?.unwrap_or([1.0; 2]);
    let height = |row: usize, column: usize| rows[row][column].unwrap_or(f64::NAN);
    let field = World::with_rebasing(origins.rebasing).build_heightfield(
        [rows.len(), columns],
        spacing,
        height,
    );
    Ok(Form::Ready(field.map_err(|error| object.locate(error))?.into()))
}

fn load(
    object: &Object<'_>,
    (models, path): (&mut ModelCache<'_>, &str),
    keep: impl FnOnce(Surface, &[Warning]) -> usize,
) -> Result<Form, Error> {
    match models.get(path, keep) {
        Ok(Loaded::Triangles(surface)) => Ok(Form::Surface(surface)),
        Ok(Loaded::Raster(terrain)) => Ok(Form::Raster(terrain.into())),
        Err(why) => {
            let problem = Problem::new(ErrorKind::Unresolved, format!("cannot be loaded: {why}"));
            Err(object.refuse("path", problem).caused_by(why))
        }
    }
}

fn placement(object: &Object<'_>) -> Result<Placement, Error> {
    let Some(matrix) = object.optional("matrix")? else {
        let mut it = object.apply::<_, [f64; 3]>(
            "position",
            Placement::IDENTITY,
            Placement::with_position,
        )?;
        it = object.apply::<_, [f64; 4]>("rotation", it, Placement::with_rotation)?;
        return object.apply::<_, [f64; 3]>("scale", it, Placement::with_scale);
    };
    if let Some(part) = TRANSFORM_KEYS.iter().find(|&&key| key != "matrix" && object.has(key)) {
        return Err(object.refuse("matrix", format!("cannot go with `{part}`; keep one")));
    }
    Placement::from_matrix(matrix).map_err(|error| object.locate(error))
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
        {"type": "rect", "size": [1, 1], "name": "a", "matrix": [2,0,0,0, 0,1,0,0, 0,0,1,0, 5e6,0,0,1]},
        {"type": "capsule", "radius": 0.5, "height": 2, "scale": [1, 2, 0], "two_sided": true},
        {"type": "heightfield", "heights": [[0, 1, null], [2, 3, 4]], "spacing": [2, -2]},
        {"type": "box", "size": [1, 2, 3], "position": [0, 5e6, 0], "transmittance": 0.6},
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
            if let Err(error) = Reader::new().world(in_memory("damaged.json", &bytes)) {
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
