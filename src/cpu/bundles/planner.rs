//! Chooses a batch's path.
//!
//! Each path that suits the batch gets a [trial](super::trial). The cheapest is taken, unless the plain
//! traversal is expected to be cheaper still. Then nothing is answered here.

use std::ops::{Range, RangeInclusive};

use super::beams::{Pinhole, RAYS};
use super::mask_fan::{SET, Table};
use super::sight::{Matrix, Sights};
use super::sorted_fan::{Path, SortedFan};
use super::{Context, Plain, costs, raster, trial};
use crate::blocks::{map_blocks, thread_count};
use crate::cpu::scene_planes::ScenePlanes;
use crate::cpu::search::Search;
use crate::cpu::wave::TILE;
use crate::geometry::{Fan, OwnedRays, RayGen, Rays, is_in_order};
use crate::scene::{Hit, Sort, Sum};

/// With fewer rays, trying the paths would take a good share of the time.
const FEWEST_RAYS: usize = 1 << 14;
/// Each takes every ray a test, and the plain traversal is better at many.
const MOST_PLANES: usize = 8;
/// The mask fan pays for its tables from so many origins, and they then take up to 56 MiB.
const MASKED_ORIGINS: usize = 16;
const MASKED_DIRECTIONS: RangeInclusive<usize> = 12..=1 << 17;
/// The rays from one origin, or along one direction, that beams need.
const FEWEST_IN_BEAMS: usize = 1 << 11;
/// A round's bits take at most 24 MiB, and sorting its origins 33.
const RAYS_IN_A_ROUND: usize = 1 << 27;
const ORIGINS_IN_A_ROUND: usize = 1 << 20;
/// Making the wide tree of a scene's shapes takes about a ray's time for each.
const RAYS_FOR_A_SHAPE: usize = 16;

/// Whether any path could pay. They are for meshes, and leave the rays that come near other shapes.
pub fn is_worth_asking(search: &Search<'_>, planes: &ScenePlanes, rays: &Rays<'_>) -> bool {
    let is_mostly_meshes = search.store.meshes.packs > search.store.colliders;
    // Unoptimised, their inlined kernels take megabytes of stack.
    !cfg!(unoptimised)
        && rays.len() >= FEWEST_RAYS.max(RAYS_FOR_A_SHAPE * search.store.records.len())
        && search.has_tree()
        && is_mostly_meshes
        && planes.len() <= MOST_PLANES
}

/// The parts to ask about one by one, if the rays are lines of sight in rows that are too long to sort whole.
pub fn rounds_of_sights(rays: Rays<'_>) -> Option<impl Iterator<Item = Range<usize>>> {
    let Matrix { width, .. } = Matrix::new(rays, ORIGINS_IN_A_ROUND + 1..=rays.len())?;
    let size = width.div_ceil(width.div_ceil(ORIGINS_IN_A_ROUND));
    let of_row = move |row: usize| {
        (row..row + width).step_by(size).map(move |it| it..(it + size).min(row + width))
    };
    Some((0..rays.len()).step_by(width).flat_map(of_row))
}

/// Answers whether each ray hits anything, if a path pays. Returns whether one did.
pub fn any(
    context: &Context<'_>,
    rays: Rays<'_>,
    hits: &mut [bool],
    plain: Plain<'_, bool>,
) -> bool {
    if let Some(sights) = choose_sights(context, rays) {
        sights.cast(context, hits, plain);
        return true;
    }
    let mut rest = hits;
    let write = |round: SortedFan<'_>, path: Path<'_>| {
        let shadows = round.shadows(context, path, plain);
        shadows.write(rest.split_off_mut(..shadows.len()).unwrap_or_default())
    };
    by_rounds(context, rays, write).is_some()
}

/// The sums of a fan, if a path pays.
pub fn sums(context: &Context<'_>, rays: Rays<'_>, plain: Plain<'_, bool>) -> Option<Vec<Sum>> {
    let mut sums = Vec::new();
    by_rounds(context, rays, |round, path| sums.push(round.shadows(context, path, plain).sums()))?;
    Some(if sums.len() == 1 { sums.remove(0) } else { sums.concat() })
}

/// The exposures of a fan, if a path pays. `plain` finds the share of light that each ray transmits.
pub fn exposures(context: Context<'_>, rays: Rays<'_>, plain: Plain<'_, f32>) -> Option<Vec<f32>> {
    // The paths take every plane to block, and one that does not would leave them half the rays.
    if context.search.planes().iter().any(|plane| plane.material.is_transparent()) {
        return None;
    }
    let (context, origins) = (&Context { transmits: true, ..context }, rays.as_fan()?.origins);
    let (fixed, mut found) = (context.query().facing().fixed(rays), Vec::new());
    by_rounds(context, fixed.as_ref().map_or(rays, OwnedRays::as_rays), |round, path| {
        found.extend(round.exposures((context, path), &origins[found.len()..], plain));
    })?;
    Some(found)
}

/// Answers with what `finish` makes of each ray's first hit, if a path pays. Returns whether one did.
pub fn first_hits<T: Copy + Send + Sync>(
    context: &Context<'_>,
    rays: Rays<'_>,
    answers: &mut [T],
    (finish, plain): (impl Fn(Hit) -> T + Sync, Plain<'_, T>),
) -> bool {
    // A part of an image may begin within a row.
    let head = match rays.ray_gen {
        RayGen::Pixels(_, grid) => (grid.columns - grid.start % grid.columns) % grid.columns,
        _ => 0,
    };
    let (head, rest) = answers.split_at_mut(rays.len().min(head as usize));
    let Some(source) = choose_raster(context, rays.slice(head.len()..rays.len())) else {
        return false;
    };
    if !head.is_empty() {
        plain(rays.slice(0..head.len()), head);
    }
    source.cast(context, rest, (finish, plain));
    true
}

/// Gives `take` one round of a fan's origins after another, with the path that pays, if one does.
fn by_rounds(
    context: &Context<'_>,
    rays: Rays<'_>,
    mut take: impl FnMut(SortedFan<'_>, Path<'_>),
) -> Option<()> {
    let fan = rays.as_fan().filter(Fan::has_whole_rows)?;
    let (height, width) = (fan.origins.len(), fan.directions.len());
    let may_mask = height >= MASKED_ORIGINS && MASKED_DIRECTIONS.contains(&width);
    let may_sweep = height >= FEWEST_IN_BEAMS && fan.origins[0].turns_as(&fan.origins[height - 1]);
    let directions = (may_mask || may_sweep).then(|| fan.directions.sorted(height))??;
    let entries = if may_mask { directions.sorted.as_raw() } else { &[] };
    let tables = map_blocks(entries.len(), SET, |set| Table::new(&entries[set]));

    let rounds = rays.chunks(RAYS_IN_A_ROUND.min(ORIGINS_IN_A_ROUND.saturating_mul(width)));
    let mut rounds = rounds.map(|round| SortedFan::new(round, directions)).peekable();
    let first = rounds.peek()?;
    let later = &fan.origins[first.height()..];
    let may_sweep =
        may_sweep && first.is_parallel && later.iter().all(|it| it.turns_as(&fan.origins[0]));
    let attempt = |path| move |tally: &mut _| first.attempt(context, path, tally);
    let limit = costs::for_a_fan(context.plain);
    let masks =
        may_mask.then(|| trial::cost(context, limit, attempt(Path::Masks(&tables)))).flatten();
    // A sweep has work for only as many threads as it has tiles.
    let threads = thread_count();
    let limit = masks.unwrap_or(limit) * height.div_ceil(RAYS).min(threads) as u64 / threads as u64;
    let sweep = || trial::cost(context, limit, attempt(Path::Sweep));
    let path = match may_sweep && sweep().is_some() {
        true => Path::Sweep,
        false => masks.map(|_| Path::Masks(&tables))?,
    };
    rounds.for_each(|round| take(round, path));
    Some(())
}

fn choose_sights<'a>(context: &Context<'_>, rays: Rays<'a>) -> Option<Sights<'a>> {
    let matrix = Matrix::new(rays, FEWEST_IN_BEAMS..=ORIGINS_IN_A_ROUND)?;
    // Lines of sight over terrain are long for their cells, so that sorting any of them pays.
    let is_in_order = context.search.store.meshes.fields == 0
        && is_in_order(matrix.width, |column| matrix.target(column));
    let limit = costs::for_sights(context.plain, is_in_order, matrix.height())?;
    let sights = Sights::new(matrix);
    trial::cost(context, limit, |tally| sights.attempt(context, tally)).map(|_| sights)
}

fn choose_raster<'a>(context: &Context<'_>, rays: Rays<'a>) -> Option<raster::Source<'a>> {
    if context.query().sort() != Sort::Distance {
        return None;
    }
    let is_tiled = |columns: usize| columns.min(rays.len() / columns) >= TILE;
    let (source, limit) = match rays.ray_gen {
        RayGen::Pixels(camera, grid)
            if rays.filters.is_none() && is_tiled(grid.columns as usize) =>
        {
            (
                raster::Source::Camera(rays, Pinhole::new(&camera.lens)?, grid.columns as usize),
                costs::for_a_camera(context.plain),
            )
        }
        RayGen::Fan(fan) if fan.has_whole_rows() && fan.directions.len() >= FEWEST_IN_BEAMS => (
            raster::Source::Lidar(rays, fan.directions.sorted(fan.origins.len())?),
            costs::for_a_lidar(context.plain),
        ),
        _ => return None,
    };
    trial::cost(context, limit, |tally| source.attempt(context, tally)).map(|_| source)
}
