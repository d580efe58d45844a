//! The sources of rays and points.

use planecast::named::Kind;
use planecast::{Depth, Grid, RayFilter, Vectors as _, WorldCamera, WorldDirections, WorldRays};

use crate::pointers::{Vectors, cleared, given, items, or_none, sized};
use crate::status::{Result, guard, invalid};

/// From `starts` along `towards`, in whose lengths `t` counts. Either may have one row for all.
pub const PC_RAYS: u32 = 0;
/// The same from `pc_ray`s, which are `starts.data`. They are cast where they lie.
pub const PC_PACKED_RAYS: u32 = 1;
/// As `PC_RAYS`, with the directions normalised.
pub const PC_UNIT_RAYS: u32 = 2;
/// From `starts` to `towards`. Either may have one row for all.
pub const PC_SEGMENTS: u32 = 3;
/// From each of `starts` to every one of `towards`.
pub const PC_SEGMENT_GRID: u32 = 4;
/// The points `starts`.
pub const PC_POINTS: u32 = 5;
/// The centres of `cells`, z fastest, in the box whose least and greatest corner are `starts`.
pub const PC_GRID: u32 = 6;
/// From each of `starts` along every direction of `fan`.
pub const PC_FAN: u32 = 7;
/// Through every pixel of `camera`, top row first, and left to right.
pub const PC_PIXELS: u32 = 8;
/// Through the x and y of `starts` on the screen of `camera`.
pub const PC_SCREEN_POINTS: u32 = 9;

/// Unity's camera, which looks along +z. Pixel (0, 0) is at the bottom left.
pub const PC_PERSPECTIVE: u32 = 0;
pub const PC_ORTHOGRAPHIC: u32 = 1;
/// A renderer's matrices, whose near plane has the depth 0, 1 or -1. Pixel (0, 0) is at the top left.
pub const PC_MATRICES: u32 = 2;
pub const PC_MATRICES_REVERSED: u32 = 3;
pub const PC_MATRICES_OPENGL: u32 = 4;

/// Start from `pc_default_camera(width, height)`. Its rays start on the near plane.
#[repr(C)]
pub struct Camera {
    pub size: u32,
    /// One of those from `PC_PERSPECTIVE` to `PC_MATRICES_OPENGL`.
    pub kind: u32,
    /// x, y, width and height, in pixels.
    pub viewport: [f32; 4],
    /// For Unity's kinds.
    pub position: [f64; 3],
    pub rotation: [f32; 4],
    /// The vertical field of view in degrees, or half the height of an orthographic view.
    pub extent: f32,
    pub near_plane: f32,
    pub far_plane: f32,
    /// For the other kinds, column-major.
    pub projection: [f32; 16],
    pub view: [f64; 16],
}

impl Camera {
    fn build(&self) -> Result<WorldCamera> {
        let Self { viewport, position, extent, projection, view, .. } = *self;
        let unity = planecast::Camera::unity(viewport).rotation(self.rotation);
        let unity = unity.near(self.near_plane).far(self.far_plane);
        let lens = |depth| planecast::Camera::matrices([0.0; 16], projection, depth, viewport);
        Ok(match self.kind {
            PC_PERSPECTIVE => WorldCamera::unity(unity.fov_degrees(extent), position),
            PC_ORTHOGRAPHIC => WorldCamera::unity(unity.orthographic_size(extent), position),
            PC_MATRICES => WorldCamera::matrices(lens(Depth::Standard), view),
            PC_MATRICES_REVERSED => WorldCamera::matrices(lens(Depth::Reversed), view),
            PC_MATRICES_OPENGL => WorldCamera::matrices(lens(Depth::OpenGl), view),
            _ => return Err(invalid("kind", "is no camera's; use one such as PC_PERSPECTIVE")),
        }?)
    }
}

/// The directions of a fan. Keep it between casts, which then need not sort or upload them again.
pub struct Fan(WorldDirections);

/// Makes a fan. Its directions are normalised. With no `weights`, each has 1.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn pc_fan_new(
    directions: Vectors,
    weights: *const f32,
    out: Option<&mut *mut Fan>,
) -> i32 {
    // SAFETY: The header's rule for pointers.
    guard(|| unsafe {
        let (out, rows) = (cleared(out)?, directions.rows("directions")?);
        let fan = Fan(WorldDirections::new(rows, or_none("weights", weights, directions.count)?)?);
        *out = Box::into_raw(Box::new(fan));
        Ok(())
    })
}

/// Frees a fan, which no other call may be using. It takes null.
#[unsafe(no_mangle)]
pub extern "C" fn pc_fan_free(fan: Option<Box<Fan>>) {
    drop(fan);
}

/// What to cast. Start from `pc_default_batch(source)`, and set what that source names.
#[repr(C)]
#[derive(Default)]
pub struct Batch {
    pub size: u32,
    pub source: u32,
    pub starts: Vectors,
    pub towards: Vectors,
    pub cells: [usize; 3],
    pub camera: *const Camera,
    pub fan: *const Fan,
    /// For each start of a fan, a normal to turn +z to, or which an exposure faces. Or null.
    pub normals: *const f32,
    /// Or for each a quaternion (x, y, z, w).
    pub rotations: *const f32,
    /// One for each ray or point, or for each start of a fan. Or null.
    pub filters: *const RayFilter,
}

impl Batch {
    pub unsafe fn rays<'a>(&self, kind: &Kind) -> Result<WorldRays<'a>> {
        // SAFETY: The header's rule for pointers, which holds for those within a struct too.
        unsafe {
            let (starts, towards) =
                (|| self.starts.rows("starts"), || self.towards.rows("towards"));
            let camera = || given("camera", sized("camera", self.camera)?)?.build();
            let Vectors { data: first, count, .. } = self.starts;
            let rays = match self.source {
                PC_RAYS => WorldRays::from_raw(starts()?, towards()?)?,
                PC_PACKED_RAYS => items::<planecast::Ray>("rays", first.cast(), count)?.into(),
                PC_UNIT_RAYS => WorldRays::new(starts()?, towards()?)?,
                PC_SEGMENTS => WorldRays::segments(starts()?, towards()?)?,
                PC_SEGMENT_GRID => WorldRays::segment_grid(starts()?, towards()?)?,
                PC_POINTS => WorldRays::positions(starts()?),
                PC_GRID if count == 2 => {
                    let ends = starts()?;
                    WorldRays::positions(Grid::new(ends.vector(0), ends.vector(1), self.cells)?)
                }
                PC_GRID => return Err(invalid("starts", "is no box; give 2 corners")),
                PC_FAN => {
                    let normals = or_none("normals", self.normals.cast(), count)?;
                    let rotations = or_none("rotations", self.rotations.cast(), count)?;
                    let Fan(directions) = given("fan", self.fan.as_ref())?;
                    WorldRays::fan(starts()?, kind.turns(normals, rotations)?, directions)?
                }
                PC_PIXELS => WorldRays::pixels(&camera()?)?,
                PC_SCREEN_POINTS => WorldRays::points(&camera()?, starts()?),
                _ => return Err(invalid("source", "is unknown; use one such as PC_RAYS")),
            };
            match or_none("filters", self.filters, rays.origin_count())? {
                Some(filters) => Ok(rays.with_filters(filters)?),
                None => Ok(rays),
            }
        }
    }
}
