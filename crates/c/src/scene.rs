//! The handle of a world: making one, and asking what it holds.

use std::ffi::{c_char, c_void};
use std::path::Path;

use planecast::io::{Input, Reader, WorldFile};
use planecast::named::SharedWorld;
use planecast::{Backend, Collider, ShapeId, World, WorldGeometry::Collider as Solid};

use crate::pointers::{cleared, copy_text, given, items, places, sized, text};
use crate::process::WORKERS;
use crate::status::{Result, guard, invalid, warn};

/// Whichever should be faster for each cast. Work that fails on a GPU is redone on the CPU.
pub const PC_BACKEND_AUTO: u32 = 0;
pub const PC_BACKEND_CPU: u32 = 1;
/// The best adapter, even a software one. With none, no scene is made.
pub const PC_BACKEND_GPU: u32 = 2;

/// Shapes in double precision, to cast at.
pub struct Scene {
    pub world: SharedWorld,
    pub backend: Backend,
}

/// Start from `pc_default_scene_options()`.
#[repr(C)]
#[derive(Clone, Copy, Default)]
pub struct SceneOptions {
    pub size: u32,
    /// One of `PC_BACKEND_`.
    pub backend: u32,
    /// Whether an .obj file gives a shape for each of its objects.
    pub split_objects: u32,
}

fn warned(file: WorldFile) -> World {
    warn(file.warnings());
    file.into_world()
}

unsafe fn create(
    options: *const SceneOptions,
    out: Option<&mut *mut Scene>,
    make: impl FnOnce(Reader<'_>) -> Result<World>,
) -> i32 {
    guard(|| {
        let out = cleared(out)?;
        // SAFETY: The header's rule for pointers.
        let options = unsafe { sized("options", options) }?.copied().unwrap_or_default();
        let backend = match options.backend {
            PC_BACKEND_AUTO => Backend::Auto,
            PC_BACKEND_CPU => Backend::Cpu,
            PC_BACKEND_GPU => WORKERS.caster(Backend::Gpu).map(|_| Backend::Gpu)?,
            _ => return Err(invalid("backend", "is unknown; use one such as PC_BACKEND_AUTO")),
        };
        let world = make(Reader::new().with_split_objects(options.split_objects != 0))?;
        *out = Box::into_raw(Box::new(Scene { world: SharedWorld::new(world), backend }));
        Ok(())
    })
}

/// Makes a scene with no shapes.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn pc_scene_new(
    or_null: *const SceneOptions,
    out: Option<&mut *mut Scene>,
) -> i32 {
    // SAFETY: The header's rule for pointers.
    unsafe { create(or_null, out, |_| Ok(World::new())) }
}

/// Reads a scene file, a model or a raster, and the files that it names. It may warn.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn pc_scene_load(
    path: *const c_char,
    or_null: *const SceneOptions,
    out: Option<&mut *mut Scene>,
) -> i32 {
    // SAFETY: The header's rule for pointers.
    unsafe {
        create(or_null, out, |reader| {
            let path = Path::new(text("path", path)?);
            let reader = reader.with_folder(path.parent().unwrap_or(path));
            Ok(warned(WORKERS.run(|| reader.world(reader.open(path)))??))
        })
    }
}

/// Reads the same from memory, and opens no file. The ending of `name` tells the format.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn pc_scene_read(
    name: *const c_char,
    bytes: *const c_void,
    size: usize,
    or_null: *const SceneOptions,
    out: Option<&mut *mut Scene>,
) -> i32 {
    // SAFETY: The header's rule for pointers.
    unsafe {
        create(or_null, out, |reader| {
            let (name, bytes) = (text("name", name)?, items("bytes", bytes.cast::<u8>(), size)?);
            let read = || reader.world(Input::seekable(name, std::io::Cursor::new(bytes)));
            Ok(warned(WORKERS.run(read)??))
        })
    }
}

/// Makes a scene that keeps this version, as for lag compensation. The two share their meshes.
#[unsafe(no_mangle)]
pub extern "C" fn pc_scene_clone(scene: Option<&Scene>, out: Option<&mut *mut Scene>) -> i32 {
    guard(|| {
        let (out, scene) = (cleared(out)?, given("scene", scene)?);
        let world = SharedWorld::new(scene.world.snapshot());
        *out = Box::into_raw(Box::new(Scene { world, ..*scene }));
        Ok(())
    })
}

/// Frees a scene, which no other call may be using. It takes null.
#[unsafe(no_mangle)]
pub extern "C" fn pc_scene_free(scene: Option<Box<Scene>>) {
    drop(scene);
}

/// Makes several changes as one, or none, in the words of a scene file:
/// `{"add": [shape], "shapes": [{"id": 0, "radius": 2}], "remove": [id]}`. It opens no file.
/// New shapes get the ids from `*first_id` on, which may be null.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn pc_scene_edit(
    scene: *mut Scene,
    json: *const c_char,
    first_id: Option<&mut u32>,
) -> i32 {
    guard(|| {
        // SAFETY: The header's rule for pointers.
        let (scene, json) = unsafe { (given("scene", scene.as_ref())?, text("json", json)?) };
        let (first, warnings) = scene.world.replace(&WORKERS, |old| -> Result<_> {
            let file = Reader::new().edit(old, Input::new("edit", json.as_bytes()))?;
            Ok((World::clone(&file), (old.next_id(), file.warnings().to_vec())))
        })?;
        first_id.into_iter().for_each(|it| *it = first.index());
        warn(warnings);
        Ok(())
    })
}

/// Gives the number of shapes, and six `bounds`: the least and the greatest corner of the box
/// around all but planes, or NaN. Either may be null.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn pc_scene_describe(
    scene: Option<&Scene>,
    shapes: Option<&mut usize>,
    bounds: *mut f64,
) -> i32 {
    guard(|| {
        let world = given("scene", scene)?.world.snapshot();
        shapes.into_iter().for_each(|it| *it = world.len());
        // SAFETY: The header's rule for pointers.
        let bounds = unsafe { bounds.cast::<[[f64; 3]; 2]>().as_mut() };
        bounds.into_iter().for_each(|it| *it = world.bounds().unwrap_or([[f64::NAN; 3]; 2]));
        Ok(())
    })
}

/// Writes a shape's name as `snprintf` would, and its whole `length`, which may be null.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn pc_scene_name(
    scene: Option<&Scene>,
    id: u32,
    out: *mut c_char,
    capacity: usize,
    length: Option<&mut usize>,
) -> i32 {
    guard(|| {
        let name = |world: &World| world.shape(ShapeId::new(id)).map(|it| it.name.clone());
        let name = given("scene", scene)?.world.read(name)?.unwrap_or_default();
        // SAFETY: The header's rule for pointers.
        unsafe { places("out", out.cast(), capacity) }.map(|out| copy_text(&name, out, length))
    })
}

/// Writes where a shape is, as the 16 numbers that `pc_scene_move` takes. Its position is in [12],
/// [13] and [14]. A plane has none.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn pc_scene_matrix(scene: Option<&Scene>, id: u32, out: *mut f64) -> i32 {
    guard(|| {
        let placement = given("scene", scene)?.world.read(|it| it.placement(ShapeId::new(id)))?;
        // SAFETY: The header's rule for pointers.
        unsafe { places("out", out, 16) }.map(|out| out.copy_from_slice(&placement.matrix()))
    })
}

/// Writes three numbers: the `sizes` of a sphere, a capsule or a box, as `pc_scene_add` takes them,
/// and then NaN. Any other shape has only NaN.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn pc_scene_sizes(scene: Option<&Scene>, id: u32, out: *mut f64) -> i32 {
    let geometry = |world: &World| world.shape(ShapeId::new(id)).map(|it| it.geometry.clone());
    guard(|| {
        let sizes = match given("scene", scene)?.world.read(geometry)? {
            Solid(Collider::Sphere { radius }) => [radius, f32::NAN, f32::NAN],
            Solid(Collider::Capsule { radius, height }) => [radius, height, f32::NAN],
            Solid(Collider::Box { size }) => size,
            _ => [f32::NAN; 3],
        };
        // SAFETY: The header's rule for pointers.
        unsafe { places("out", out, 3) }.map(|out| out.copy_from_slice(&sizes.map(f64::from)))
    })
}
