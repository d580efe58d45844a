//! Where rays come from: one kind of [`Source`] for each way of giving them.

mod filters;

mod fan;
mod table;

use planecast::io::_results::overlay_rays;
use planecast::io::Reader;
use planecast::{Camera, Origin, OwnedRays, Rays, Scene};

use super::args::Args;
use super::block::{BLOCK_RAYS, Occurrences};
use crate::failure::Failure;
use filters::{Filters, plain};

pub trait Source: Send {
    /// The next rays, until there are none.
    fn read(&mut self) -> Result<Option<Part>, Failure>;

    /// The number of rays, where it is known in advance.
    fn count(&self) -> Option<u64>;

    /// What [`Part::progress`] counts up to. A pipe has no size.
    fn size(&self) -> Option<u64>;
}

pub struct Part {
    pub rays: OwnedRays,
    /// Numbered from the first of `rays`. They may lie beyond those.
    pub invalid: Occurrences,
    pub progress: u64,
}

pub fn open(
    args: &Args,
    &camera: &Camera,
    origin: Origin,
    scene: Option<&Scene>,
) -> Result<Box<dyn Source>, Failure> {
    let filters = scene.map(|scene| Filters { scene, listed: &args.per_ray, origin });
    Ok(if let Some(path) = &args.rays {
        match filters {
            Some(filters) => table::source(filters.open(path, Reader::filtered_rays)?, Into::into),
            None => table::source(plain(path, origin, Reader::rays)?, Into::into),
        }
    } else if let (Some(path), Some(filters)) = (&args.segments, filters) {
        table::source(filters.open(path, Reader::filtered_segments)?, OwnedRays::segments)
    } else if let Some(path) = &args.points {
        // An overlay has no position to rebase, so its rays are.
        if args.camera.is_none() && origin != Origin::ZERO {
            let table = plain(path, origin, |it, file| it.screen_points(file).map(overlay_rays))?;
            table::source(table, Into::into)
        } else {
            let table = plain(path, origin, Reader::screen_points)?;
            table::source(table, move |points| OwnedRays::points(&camera, points))
        }
    } else if let (Some(path), Some(filters)) = (&args.inside, filters) {
        table::source(filters.open(path, Reader::filtered_positions)?, OwnedRays::probes)
    } else if let (Some(origins), Some(directions)) = (&args.origins, &args.directions) {
        match filters {
            Some(filters) => fan::source(
                filters.open(origins, Reader::filtered_fan_origins)?,
                directions,
                args.sum,
            )?,
            None => {
                fan::source(plain(origins, origin, Reader::fan_origins)?, directions, args.sum)?
            }
        }
    } else {
        let all = Rays::pixels(&camera)?;
        let blocks: Vec<OwnedRays> = all.chunks(BLOCK_RAYS).map(Into::into).collect();
        Box::new(Pixels { blocks: blocks.into_iter(), count: all.len() as u64, done: 0 })
    })
}

struct Pixels {
    blocks: std::vec::IntoIter<OwnedRays>,
    count: u64,
    done: u64,
}

impl Source for Pixels {
    fn read(&mut self) -> Result<Option<Part>, Failure> {
        Ok(self.blocks.next().map(|rays| {
            self.done += rays.as_rays().len() as u64;
            Part { rays, invalid: Occurrences::default(), progress: self.done }
        }))
    }

    fn count(&self) -> Option<u64> {
        Some(self.count)
    }

    fn size(&self) -> Option<u64> {
        Some(self.count)
    }
}
