//! Kernels and their buffers as plain data, for `benches/gpustats`, which runs them with no device.
//!
//! None of this is stable.

use bytemuck::{cast_slice, cast_slice_mut, pod_collect_to_vec, zeroed_vec};

pub use super::Stack;
use super::residency::{Residency, SceneBuffer};
use super::{CellGrid, Collector, Contents, Kernel, Params, RayGenKind, Tally, fan};
use crate::cpu::fan_order::{FanOrder, reach};
use crate::error::Result;
use crate::geometry::{Camera, OwnedRays, PixelGrid, RayGen, Rays};
use crate::job::{self, QueryInfo, QueryKind as _};
use crate::scene::sum::{DeviceTotal, Total};
use crate::scene::{Figure, Hit, Query, Scene, Sum};

/// The invocations in a workgroup.
pub const WORKGROUP_SIZE: usize = super::WORKGROUP_SIZE as usize;
/// The pixels along each side of a workgroup's tile.
pub const TILE_SIDE: usize = super::params::TILE_SIDE as usize;

// The bindings of the first group that a scene kernel writes.
const HITS: usize = 2;
const COUNTS: usize = 3;
const TALLY: usize = 4;

/// What a scene is asked.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum QueryKind {
    /// Each ray's first hit.
    Nearest,
    /// Whether each ray hits anything.
    Any,
    /// Each ray's hits, up to the query's `max_hits`.
    All,
    /// How many hits each ray has.
    Count,
    /// The totals of a fan.
    Sum,
    /// The closest point to each ray's start.
    Closest,
    /// Only how far that is.
    Distance,
    /// The shapes within the query's radius of it, up to the query's `max_hits`.
    Overlaps,
}

impl QueryKind {
    /// Every kind.
    pub const KINDS: [Self; 8] = [
        Self::Nearest,
        Self::Any,
        Self::All,
        Self::Count,
        Self::Sum,
        Self::Closest,
        Self::Distance,
        Self::Overlaps,
    ];

    /// Its part in the names of kernels and workloads.
    pub fn name(self) -> &'static str {
        match self {
            Self::Nearest => "nearest",
            Self::Any => "any",
            Self::All => "all",
            Self::Count => "count",
            Self::Sum => "sum",
            Self::Closest => "closest",
            Self::Distance => "distance",
            Self::Overlaps => "overlaps",
        }
    }

    /// Whether it asks about points.
    pub fn is_still(self) -> bool {
        self.info().input == job::Input::Positions
    }

    fn own(self, query: Query) -> Query {
        match self {
            Self::Closest | Self::Distance => job::Closest::own(query),
            Self::Overlaps => job::Overlaps::own(query),
            _ => query,
        }
    }

    fn info(self) -> &'static QueryInfo {
        match self {
            Self::Nearest => job::Nearest::INFO,
            Self::Any => job::Any::INFO,
            Self::All => job::All::INFO,
            Self::Count => job::Count::INFO,
            Self::Sum => job::Sums::INFO,
            Self::Closest => job::Closest::INFO,
            Self::Distance => job::Distances::INFO,
            Self::Overlaps => job::Overlaps::INFO,
        }
    }
}

fn ray_gen_name(ray_gen: RayGenKind) -> &'static str {
    match ray_gen {
        RayGenKind::Rays => "rays",
        RayGenKind::Points => "points",
        RayGenKind::Pixels => "pixels",
        RayGenKind::SortedPoints => "sorted",
        RayGenKind::Segments => "segments",
        RayGenKind::Probes => "probes",
        RayGenKind::Cells => "cells",
        RayGenKind::Fan => "fan",
    }
}

/// What it takes to compile one kernel.
#[derive(Clone, Debug)]
pub struct Recipe {
    /// Such as `meshes-nearest-rays`.
    pub name: String,
    /// The files of `shaders/` to join, without their ending.
    pub files: Vec<&'static str>,
    /// The function to run.
    pub entry_point: &'static str,
    /// The override constants.
    pub constants: Vec<(&'static str, f64)>,
    /// Whether wgpu is asked to clear its workgroup memory.
    pub needs_zeroed_memory: bool,
}

impl Recipe {
    fn new(name: &[&str], kernel: Kernel) -> Self {
        Self {
            name: name.join("-"),
            files: kernel.program().shaders().map(|shader| shader.name).collect(),
            entry_point: kernel.entry_point(),
            constants: kernel.constants(),
            needs_zeroed_memory: kernel.needs_zeroed_memory(),
        }
    }

    fn scene(
        ray_gen: RayGenKind,
        (kind, query): (QueryKind, Query),
        contents: Contents,
        stack: Stack,
    ) -> Self {
        let query = kind.own(query);
        let collector = Collector::new(kind.info(), &query, false);
        let figure = if query.figure() == Figure::Sphere { "sphere-" } else { "" };
        let shapes = match (contents.meshes, contents.colliders) {
            _ if contents.fields => "fields",
            (false, false) => "rects",
            (true, false) => "meshes",
            (false, true) => "colliders",
            (true, true) => "mixed",
        };
        let (bindings, stack) = (Default::default(), contents.suited_stack(stack, &query));
        let kernel = Kernel::Scene { ray_gen, collector, contents, bindings, stack };
        let stack = if stack == Stack::Full { "full" } else { "short" };
        Self::new(
            &[shapes, &format!("{figure}{}", kind.name()), ray_gen_name(ray_gen), stack],
            kernel,
        )
    }

    /// The kernels that cast rays, sort points and pack lists.
    pub fn all() -> Vec<Self> {
        use RayGenKind::{Cells, Fan, Pixels, Points, Probes, Rays, Segments};
        let mut recipes = Vec::new();
        for (entry_point, precision, ray_gen) in [
            ("cast_bulk", "fast", Rays),
            ("cast_exact", "exact", Rays),
            ("cast_made_rays", "fast", Points),
            ("cast_made_rays", "fast", Pixels),
        ] {
            for (planes, plane_per_ray) in [("one", false), ("each", true)] {
                let kernel = Kernel::Plane { entry_point, ray_gen, plane_per_ray };
                recipes
                    .push(Self::new(&["plane", precision, ray_gen_name(ray_gen), planes], kernel));
            }
        }
        let (plain, sphere) = (Query::new(), Query::new().with_radius(1.0));
        for [meshes, colliders, fields] in
            [[0, 0, 0], [1, 0, 0], [0, 1, 0], [1, 1, 0], [1, 0, 1]].map(|it| it.map(|has| has == 1))
        {
            let (contents, mut casts) =
                (Contents { meshes, fields, colliders, two_sided: false }, Vec::new());
            for kind in QueryKind::KINDS {
                let sources: &[_] = match kind {
                    _ if kind.is_still() => &[Probes, Cells],
                    _ if meshes && colliders => &[],
                    QueryKind::Sum => &[Fan],
                    _ => &[Rays, Points, Pixels, Segments, Fan],
                };
                casts.extend(sources.iter().map(|&it| (it, (kind, plain))));
            }
            casts.extend([
                (Rays, (QueryKind::Nearest, sphere)),
                (Segments, (QueryKind::Any, sphere)),
            ]);
            recipes.extend(casts.into_iter().flat_map(|(source, asked)| {
                [Stack::Short, Stack::Full].map(|stack| Self::scene(source, asked, contents, stack))
            }));
        }
        recipes.dedup_by(|a, b| a.name == b.name);
        for (step, entry_point) in
            [("rank", "rank_points"), ("place", "place_tiles"), ("move", "move_points")]
        {
            recipes.push(Self::new(&["sort", step], Kernel::SortPoints { entry_point }));
        }
        recipes.push(Self::new(&["pack", "lists"], Kernel::PackLists));
        recipes
    }
}

/// The words of each binding of each group.
pub type Groups = [Vec<Vec<u32>>; 2];

/// One dispatch of a scene query.
#[derive(Clone, Debug)]
pub struct Image {
    /// Its kernel.
    pub recipe: Recipe,
    /// Its workgroups, in one row.
    pub workgroups: u32,
    /// Its buffers. Every ray starts as unfinished, so one that is skipped cannot pass for a miss.
    pub groups: Groups,
    kind: QueryKind,
}

impl Image {
    /// The dispatch that answers a query. [`QueryKind::All`] needs the query's `max_hits`.
    ///
    /// # Errors
    /// [`Error::TooLarge`](crate::Error::TooLarge) for a scene of several gigabytes, and the errors
    /// of a bad query.
    pub fn new(
        scene: &Scene,
        query: &Query,
        kind: QueryKind,
        rays: Rays<'_>,
        stack: Stack,
    ) -> Result<Self> {
        let query = &kind.own(*query);
        kind.info().check(query, rays.as_fan().is_some())?;
        let (store, mut directions) = (scene.store(), Vec::new());
        let mut residency = Residency::default();
        let upload = residency.update(store, u32::MAX.into())?;
        let mut params = Params::for_rays(rays.len() as u32).with_query(query);
        (params.end_plane, params.offsets) = (store.planes.len() as u32, residency.offsets());
        let (ray_gen, inputs) = match rays.ray_gen {
            RayGen::Slice(rays) => (RayGenKind::Rays, pod_collect_to_vec(rays)),
            RayGen::Points(camera, points) => {
                params.lens = camera.lens;
                (RayGenKind::Points, pod_collect_to_vec(points))
            }
            RayGen::Pixels(camera, grid) => {
                (params.lens, params.grid) = (camera.lens, grid);
                (RayGenKind::Pixels, Vec::new())
            }
            RayGen::Segments(segments) => (RayGenKind::Segments, pod_collect_to_vec(segments)),
            RayGen::Probes(points) => {
                let padded = Vec::from_iter(points.iter().map(|&[x, y, z]| [x, y, z, 0.0]));
                (RayGenKind::Probes, pod_collect_to_vec(&padded))
            }
            RayGen::Cells(cells) => {
                params.cells = CellGrid::new(cells);
                (RayGenKind::Cells, Vec::new())
            }
            RayGen::Zipped(..) => {
                (RayGenKind::Rays, pod_collect_to_vec(&Vec::from_iter(rays.iter())))
            }
            RayGen::Fan(own) => {
                params.fan = fan::arrange(&own, Some((scene, query)));
                directions = pod_collect_to_vec(&fan::direction_parts(own.directions).concat());
                (RayGenKind::Fan, cast_slice(own.origins).to_vec())
            }
        };
        let workgroups = params.share_out(u64::MAX);
        let unfinished: Vec<u32> =
            pod_collect_to_vec(&[Hit { flags: Hit::UNFINISHED, ..Hit::MISS }]);
        let own = vec![
            pod_collect_to_vec(&[params]),
            inputs,
            unfinished.repeat(rays.len() * params.max_hits.max(1) as usize),
            match kind {
                QueryKind::Sum => {
                    pod_collect_to_vec(&zeroed_vec::<DeviceTotal>(params.fan.rows as usize))
                }
                _ => vec![Hit::COUNT_UNFINISHED; rays.len()],
            },
            pod_collect_to_vec(&[Tally::start(0, workgroups)]),
            directions,
        ];

        let mut buffers =
            SceneBuffer::ALL.map(|it| vec![0; residency.size(it) as usize / size_of::<u32>()]);
        for (buffer, writes) in upload.writes {
            let buffer: &mut [u8] = cast_slice_mut(&mut buffers[buffer as usize]);
            for (offset, bytes) in writes {
                buffer[offset as usize..][..bytes.len()].copy_from_slice(&bytes);
            }
        }
        let recipe = Recipe::scene(ray_gen, (kind, *query), Contents::of(store), stack);
        Ok(Self { recipe, workgroups, groups: [own, buffers.into()], kind })
    }

    /// One hit for each ray, or `max_hits` for each in a query for all.
    pub fn hits(&self) -> &[Hit] {
        cast_slice(&self.groups[0][HITS])
    }

    /// The hits that each ray counted, in a query for any, all or a count.
    pub fn counts(&self) -> &[u32] {
        &self.groups[0][COUNTS]
    }

    /// Whether the kernel answered ray `index`.
    pub fn is_finished(&self, index: usize) -> bool {
        match self.kind {
            QueryKind::Nearest | QueryKind::Closest => !self.hits()[index].is_unfinished(),
            QueryKind::Sum => self.totals().iter().all(|total| total.is_unfinished == 0),
            _ => self.counts()[index] != Hit::COUNT_UNFINISHED,
        }
    }

    /// Each origin's sum, in a query for those.
    pub fn sums(&self) -> Vec<Sum> {
        self.totals().iter().map(|total| Total::from(total).round()).collect()
    }

    fn totals(&self) -> &[DeviceTotal] {
        cast_slice(self.counts())
    }

    /// How many workgroups have signed off, going by the tally's proof.
    pub fn signed_off(&self) -> u32 {
        let tally: &[Tally] = cast_slice(&self.groups[0][TALLY]);
        tally[0].proof.wrapping_add(self.workgroups)
    }
}

/// A square of the pixels that [`Rays::pixels`] gives, from the centre of its top left one.
///
/// # Errors
/// Those of [`Rays::pixels`].
pub fn pixel_window(camera: &Camera, top_left: [f32; 2], side: u32) -> Result<Rays<'_>> {
    let grid = PixelGrid { top_left, columns: side, len: side * side, ..camera.pixel_grid()? };
    Ok(Rays::new(RayGen::Pixels(camera, grid)))
}

/// The rays at `indices`, as a batch of their own.
pub fn gather(rays: Rays<'_>, indices: &[usize]) -> OwnedRays {
    rays.gather(indices)
}

/// The middle `side` × `side` origins of a fan whose origins are a square grid.
pub fn fan_patch(rays: Rays<'_>, side: usize) -> Option<OwnedRays> {
    let fan = rays.as_fan()?;
    let (across, first) = (fan.origins.len().isqrt(), (fan.origins.len().isqrt() - side) / 2);
    let row = |index: usize| (first + index / side) * across + first + index % side;
    Some(fan.gather(None, &(0..side * side).map(row).collect::<Vec<_>>()))
}

/// A fan's rays, made on the host in the order in which a device would trace them.
pub fn stored_fan(scene: &Scene, rays: Rays<'_>) -> Option<OwnedRays> {
    let fan = rays.as_fan()?;
    let order = FanOrder::unsorted(&fan, WORKGROUP_SIZE, reach(scene.store(), &Query::new()));
    let rows = 0..fan.origins.len();
    Some(order.rays(&fan, None, rows.clone(), &order.cells([rows, fan.columns()])))
}
