//! One shape of a scene file or of an edit.

use super::draft::{Draft, Entry, Form, Origins};
use crate::io::error::{Error, ErrorKind, Problem};
use crate::io::json::Object;
use crate::io::model::Loaded;
use crate::io::resolver::ModelCache;
use crate::io::terrain::placement_of;
use crate::io::text::excerpt;
use crate::io::warning::Warning;
use crate::world::surface::Surface;
use crate::world::vertices::Vertices;
use crate::{Collider, Placement, Rect, ShapeId, World, WorldGeometry, WorldMesh, WorldShape};

const SHAPE_KEYS: &[&str] = &["type", "name", "layers", "order", "two_sided", "transmittance"];
const TRANSFORM_KEYS: &[&str] = &["position", "rotation", "scale", "matrix"];
const PLANE_KEYS: &[&str] = &["normal", "distance"];
const RECT_KEYS: &[&str] = &["size", "pivot", "padding", "clip"];
const MESH_KEYS: &[&str] = &["path", "vertices", "triangles"];
const FIELD_KEYS: &[&str] = &["path", "heights", "spacing"];
const COLLIDER_KEYS: &[&str] = &["radius", "height"];

/// The shape that `object` describes. If it changes an `old` one, what it leaves out is kept.
pub fn entry(
    (object, old): (&Object<'_>, Option<&WorldShape>),
    draft: &mut Draft,
    models: &mut ModelCache<'_>,
    origins: Origins,
) -> Result<Entry, Error> {
    let (given, geometry) = (object.optional::<String>("type")?, old.map(|it| &it.geometry));
    let kind = given.as_deref().or(geometry.map(type_of));
    let geometry = geometry.filter(|it| Some(type_of(it)) == kind);
    // A raster may have come as a "mesh".
    let is_same_mesh = kind == Some("mesh") && !MESH_KEYS.iter().any(|key| object.has(key));
    let mesh_before = old.and_then(WorldShape::mesh).filter(|_| geometry.is_some() || is_same_mesh);
    let id: &[&str] = if old.is_some() { &["id"] } else { &[] };
    let allow = |own| object.allow_only(&[id, SHAPE_KEYS, own, TRANSFORM_KEYS]);
    let form = match kind {
        Some("plane") => {
            if old.is_some() && TRANSFORM_KEYS.iter().any(|key| object.has(key)) {
                let problem = "is a plane, which cannot be moved; give its `normal` or `distance`";
                return Err(object.refuse("id", problem));
            }
            object.allow_only(&[id, SHAPE_KEYS, PLANE_KEYS])?;
            plane(object, geometry)?
        }
        Some("rect") => allow(RECT_KEYS).and_then(|()| rect(object, geometry))?,
        Some("mesh") => {
            allow(MESH_KEYS).and_then(|()| mesh((object, mesh_before), draft, models))?
        }
        Some("heightfield") => {
            allow(FIELD_KEYS).and_then(|()| heightfield((object, mesh_before), models, origins))?
        }
        Some(kind @ ("sphere" | "capsule" | "box")) => collider((object, geometry), kind, allow)?,
        other => {
            // A misspelt key is the likelier cause, and the more helpful one to name.
            object.allow_only(&[
                id,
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
    let place = old.filter(|_| kind != Some("plane")).map_or(Placement::IDENTITY, placement_of);
    let kept = |key| old.filter(|_| !object.is_null(key));
    let clip = kept("clip").filter(|_| geometry.is_some()).and_then(|it| it.clip);
    Ok(Entry {
        form,
        placement: placement(object, place)?,
        clip: object.optional("clip")?.map(ShapeId::new).or(clip),
        name: (object.optional::<String>("name")?.map(Into::into))
            .or_else(|| kept("name")?.name.clone()),
        layers: object.optional("layers")?.or(old.map(|it| it.layers)),
        order: object.optional("order")?.or(old.map(|it| it.order)),
        is_two_sided: object
            .optional("two_sided")?
            .unwrap_or(old.is_some_and(|it| it.is_two_sided)),
        transmittance: object
            .optional("transmittance")?
            .unwrap_or(old.map_or(0.0, |it| it.transmittance)),
    })
}

fn type_of(geometry: &WorldGeometry) -> &'static str {
    match geometry {
        WorldGeometry::Plane(_) => "plane",
        WorldGeometry::Rect(_) => "rect",
        WorldGeometry::Collider(Collider::Sphere { .. }) => "sphere",
        WorldGeometry::Collider(Collider::Capsule { .. }) => "capsule",
        WorldGeometry::Collider(Collider::Box { .. }) => "box",
        WorldGeometry::Mesh(mesh) if mesh.heightfield().is_some() => "heightfield",
        WorldGeometry::Mesh(_) => "mesh",
    }
}

fn plane(object: &Object<'_>, old: Option<&WorldGeometry>) -> Result<Form, Error> {
    let old = if let Some(&WorldGeometry::Plane(plane)) = old { Some(plane) } else { None };
    let [x, y, z] = object.or_kept("normal", old.map(|[x, y, z, _]| [x, y, z]))?;
    let distance = object.or_kept("distance", old.map(|it| it[3]))?;
    Ok(Form::Ready(WorldGeometry::Plane([x, y, z, distance])))
}

fn rect(object: &Object<'_>, old: Option<&WorldGeometry>) -> Result<Form, Error> {
    let old = if let Some(WorldGeometry::Rect(rect)) = old { Some(rect) } else { None };
    let mut rect = Rect::new(object.or_kept("size", old.map(Rect::size))?);
    rect = old.map_or(rect, |it| rect.with_pivot(it.pivot()).with_padding(it.padding()));
    rect = object.apply::<_, [f32; 2]>("pivot", rect, Rect::with_pivot)?;
    rect = object.apply::<_, [f32; 4]>("padding", rect, Rect::with_padding)?;
    Ok(Form::Ready(rect.into()))
}

fn collider(
    (object, old): (&Object<'_>, Option<&WorldGeometry>),
    kind: &str,
    allow: impl Fn(&'static [&'static str]) -> Result<(), Error>,
) -> Result<Form, Error> {
    let (radius, height, size) = match old {
        Some(&WorldGeometry::Collider(Collider::Sphere { radius })) => (Some(radius), None, None),
        Some(&WorldGeometry::Collider(Collider::Capsule { radius, height })) => {
            (Some(radius), Some(height), None)
        }
        Some(&WorldGeometry::Collider(Collider::Box { size })) => (None, None, Some(size)),
        _ => (None, None, None),
    };
    let radius = || object.or_kept("radius", radius);
    let collider = match kind {
        "sphere" => Collider::Sphere { radius: allow(&["radius"]).and_then(|()| radius())? },
        "capsule" => Collider::Capsule {
            radius: allow(COLLIDER_KEYS).and_then(|()| radius())?,
            height: object.or_kept("height", height)?,
        },
        _ => Collider::Box { size: allow(&["size"]).and_then(|()| object.or_kept("size", size))? },
    };
    Ok(Form::Ready(collider.into()))
}

fn mesh(
    (object, old): (&Object<'_>, Option<&WorldMesh>),
    draft: &mut Draft,
    models: &mut ModelCache<'_>,
) -> Result<Form, Error> {
    let is_inline = object.has("vertices") || object.has("triangles");
    match (object.optional::<String>("path")?, is_inline, old) {
        (Some(path), false, _) => {
            load(object, (models, &path), |surface, warnings| draft.keep(surface, warnings))
        }
        (None, true, _) => {
            let kept = |key| old.filter(|_| !object.has(key));
            let vertices = object.or_kept("vertices", kept("vertices").map(WorldMesh::vertices))?;
            let triangles =
                object.or_kept("triangles", kept("triangles").map(|it| it.triangles().into()))?;
            Ok(Form::Surface(draft.keep(Surface::new(Vertices::Double(vertices), triangles), &[])))
        }
        (None, false, Some(old)) => Ok(Form::Ready(old.clone().into())),
        _ => Err(object.refuse("path", "or else `vertices` and `triangles` must be given")),
    }
}

fn heightfield(
    (object, old): (&Object<'_>, Option<&WorldMesh>),
    models: &mut ModelCache<'_>,
    origins: Origins,
) -> Result<Form, Error> {
    if let Some(old) = old.filter(|_| !FIELD_KEYS.iter().any(|key| object.has(key))) {
        return Ok(Form::Ready(old.clone().into()));
    }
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
    let old = old.and_then(WorldMesh::heightfield);
    if old.as_ref().is_some_and(|(_, zero)| zero.position()[..2] != [0.0; 2]) {
        return Err(object.refuse(
            "heights",
            "cannot replace a raster's, which has a place on its map; give a `path`",
        ));
    }
    let usual = old.map_or([1.0; 2], |(field, _)| field.spacing().map(f64::from));
    let spacing = object.optional("spacing")?.unwrap_or(usual);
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

fn placement(object: &Object<'_>, old: Placement) -> Result<Placement, Error> {
    let Some(matrix) = object.optional("matrix")? else {
        if object.has("rotation") != object.has("scale") && !old.has_parts() {
            let problem =
                "mirrors or shears, so it has no rotation or scale to keep; give both, or another";
            return Err(object.refuse("matrix", problem));
        }
        let mut it = object.apply::<_, [f64; 3]>("position", old, Placement::with_position)?;
        it = object.apply::<_, [f64; 4]>("rotation", it, Placement::with_rotation)?;
        return object.apply::<_, [f64; 3]>("scale", it, Placement::with_scale);
    };
    if let Some(part) = TRANSFORM_KEYS.iter().find(|&&key| key != "matrix" && object.has(key)) {
        return Err(object.refuse("matrix", format!("cannot go with `{part}`; keep one")));
    }
    Placement::from_matrix(matrix).map_err(|error| object.locate(error))
}
