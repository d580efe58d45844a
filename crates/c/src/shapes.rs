//! Adding, changing and removing shapes.

use std::ffi::c_char;

use planecast::{Placement, ShapeId, World, WorldGeometry, WorldMesh, WorldShape};

use crate::pointers::{Vectors, given, items, or_none, sized, text};
use crate::process::WORKERS;
use crate::scene::Scene;
use crate::status::{Result, guard, invalid, warn};

/// A shape is scaled, then rotated by the quaternion (x, y, z, w), and then moved.
/// Start from `pc_transform_at(x, y, z)`. A scale that is all zero is refused.
#[repr(C)]
#[derive(Clone, Copy)]
pub struct Transform {
    pub position: [f64; 3],
    pub rotation: [f64; 4],
    pub scale: [f64; 3],
}

impl Transform {
    fn place(&self) -> Result<Placement> {
        if self.scale == [0.0; 3] {
            return Err(invalid("scale", "is all zero; start from pc_transform_at, which sets 1"));
        }
        Ok(Placement::at(self.position).with_rotation(self.rotation).with_scale(self.scale))
    }
}

fn place(matrix: &[f64; 16]) -> Result<Placement> {
    Ok(Placement::from_matrix(*matrix)?)
}

/// Start from `pc_default_shape_options()`.
#[repr(C)]
pub struct ShapeOptions {
    pub size: u32,
    /// A query finds the shape if its mask shares a bit with these.
    pub layers: u32,
    /// Of hits at one distance, the larger order comes first.
    pub order: i32,
    /// Whether `PC_CULL_BACK` spares its back faces.
    pub two_sided: u32,
    /// The share of an exposure's light that passes through it.
    pub transmittance: f32,
    pub transform: Transform,
    /// 16 numbers, column-major, in place of `transform`. Or null.
    pub matrix: *const f64,
    /// Or null.
    pub name: *const c_char,
}

/// `make` is told where the shape will be.
unsafe fn add(
    (scene, options, id): (*mut Scene, *const ShapeOptions, Option<&mut u32>),
    make: impl FnOnce(&Scene, &Placement) -> Result<WorldGeometry>,
) -> i32 {
    guard(|| {
        let mut shape = WorldShape::from(WorldGeometry::Plane([0.0; 4]));
        // SAFETY: The header's rule for pointers, which holds for those within a struct too.
        let scene = unsafe {
            if let Some(it) = sized("options", options)? {
                let matrix = or_none("matrix", it.matrix.cast(), 1)?;
                shape.placement = matrix.map_or(it.transform.place(), |all| place(&all[0]))?;
                let name = (!it.name.is_null()).then(|| text("name", it.name));
                shape.name = name.transpose()?.map(Into::into);
                (shape.layers, shape.order) = (it.layers, it.order);
                (shape.is_two_sided, shape.transmittance) = (it.two_sided != 0, it.transmittance);
            }
            given("scene", scene.as_ref())?
        };
        shape.geometry = make(scene, &shape.placement)?;
        let new = scene.world.edit(&WORKERS, [shape.placement], None, |world| world.add(shape))?;
        id.into_iter().for_each(|it| *it = new.index());
        Ok(())
    })
}

/// Casts and other edits go on while a mesh is built.
fn build(
    scene: &Scene,
    work: impl FnOnce(&World) -> planecast::Result<WorldMesh> + Send,
) -> Result<WorldMesh> {
    let world = scene.world.snapshot();
    let mesh = WORKERS.run(|| work(&world))??;
    warn(mesh.doubt());
    Ok(mesh)
}

unsafe fn edit<T: Send>(
    scene: *mut Scene,
    (placements, unmoved): (Vec<Placement>, Option<ShapeId>),
    work: impl FnOnce(&mut World) -> planecast::Result<T> + Send,
) -> Result {
    // SAFETY: The header's rule for pointers. The scene is only shared, and has its own locks.
    let scene = given("scene", unsafe { scene.as_ref() })?;
    Ok(scene.world.edit(&WORKERS, placements, unmoved, work).map(drop)?)
}

/// Adds a "sphere" (radius), a "capsule" along y (radius, height), a "box" (x, y, z), a "rect"
/// (width, height) or a "plane" (nx, ny, nz, d), with those `sizes`.
/// As in each function that adds, `id` may be null. Ids count from 0, and are never used again.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn pc_scene_add(
    scene: *mut Scene,
    or_null: *const ShapeOptions,
    kind: *const c_char,
    sizes: *const f64,
    count: usize,
    id: Option<&mut u32>,
) -> i32 {
    let remedy = "use sphere with 1, capsule or rect with 2, box with 3, or plane with 4";
    // SAFETY: The header's rule for pointers.
    unsafe {
        add((scene, or_null, id), |_, placement| {
            let kind = text("kind", kind)?;
            if kind == "plane" && *placement != Placement::IDENTITY {
                return Err(invalid("transform", "cannot move a plane; put that in its `sizes`"));
            }
            WorldGeometry::of_kind(kind, items("sizes", sizes, count)?)
                .ok_or_else(|| invalid("kind", format!("is {kind:?} with {count} sizes; {remedy}")))
        })
    }
}

/// Adds a mesh of `count` triangles, each of three indices. It may warn.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn pc_scene_add_mesh(
    scene: *mut Scene,
    or_null: *const ShapeOptions,
    vertices: Vectors,
    triangles: *const u32,
    count: usize,
    id: Option<&mut u32>,
) -> i32 {
    // SAFETY: The header's rule for pointers.
    unsafe {
        add((scene, or_null, id), |scene, placement| {
            let (vertices, triangles) =
                (vertices.rows("vertices")?, items("triangles", triangles.cast(), count)?);
            Ok(build(scene, |it| it.build_mesh(vertices, triangles.to_vec(), placement))?.into())
        })
    }
}

/// Adds terrain whose vertex [i, j] is at (j * spacing[0], i * spacing[1], heights[i * columns + j]).
/// A height that is NaN makes a hole. It may warn.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn pc_scene_add_heightfield(
    scene: *mut Scene,
    or_null: *const ShapeOptions,
    heights: *const f32,
    rows: usize,
    columns: usize,
    spacing: *const f64,
    id: Option<&mut u32>,
) -> i32 {
    // SAFETY: The header's rule for pointers.
    unsafe {
        add((scene, or_null, id), |scene, _| {
            let heights = items("heights", heights, rows.saturating_mul(columns))?;
            let spacing = items("spacing", spacing.cast(), 1)?[0];
            let height = |i, j| f64::from(heights[i * columns + j]);
            Ok(build(scene, |it| it.build_heightfield([rows, columns], spacing, height))?.into())
        })
    }
}

/// Places the mesh or the terrain of the shape `of` again, without a copy.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn pc_scene_add_instance(
    scene: *mut Scene,
    or_null: *const ShapeOptions,
    of: u32,
    id: Option<&mut u32>,
) -> i32 {
    let mesh = |world: &World| world.mesh(ShapeId::new(of)).cloned();
    // SAFETY: The header's rule for pointers.
    unsafe { add((scene, or_null, id), |scene, _| Ok(scene.world.read(mesh)?.into())) }
}

/// Moves `count` shapes, all or none. Give either `transforms`, or 16 numbers for each in `matrices`.
/// Each replaces the position, the rotation and the scale, even those that a file gave.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn pc_scene_move(
    scene: *mut Scene,
    ids: *const u32,
    count: usize,
    transforms: *const Transform,
    matrices: *const f64,
) -> i32 {
    // SAFETY: The header's rule for pointers.
    guard(|| unsafe {
        let ids = items("ids", ids, count)?.iter().map(|&id| ShapeId::new(id));
        let placements: Vec<_> = match or_none("matrices", matrices.cast(), count)? {
            Some(all) => all.iter().map(place).collect::<Result<_>>(),
            None => items("transforms", transforms, count)?.iter().map(Transform::place).collect(),
        }?;
        let moves = Vec::from_iter(ids.zip(placements.clone()));
        edit(scene, (placements, None), |it| it.set_placements(&moves))
    })
}

/// Deforms a shape's mesh, which is much quicker than building another. It may warn.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn pc_scene_set_vertices(
    scene: *mut Scene,
    id: u32,
    vertices: Vectors,
) -> i32 {
    // SAFETY: The header's rule for pointers.
    guard(|| unsafe {
        let (id, vertices) = (ShapeId::new(id), vertices.rows("vertices")?);
        let mesh = build(given("scene", scene.as_ref())?, |it| it.deform_mesh(id, vertices))?;
        edit(scene, (vec![], Some(id)), |it| it.set_mesh(id, mesh))
    })
}

/// Sets a shape's layers. With none, nothing finds it.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn pc_scene_set_layers(scene: *mut Scene, id: u32, layers: u32) -> i32 {
    let id = ShapeId::new(id);
    // SAFETY: The header's rule for pointers.
    guard(|| unsafe { edit(scene, (vec![], Some(id)), |it| it.set_layers(id, layers)) })
}

/// Takes a shape out. No other id changes.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn pc_scene_remove(scene: *mut Scene, id: u32) -> i32 {
    // SAFETY: The header's rule for pointers.
    guard(|| unsafe { edit(scene, (vec![], None), |it| it.remove(ShapeId::new(id))) })
}
