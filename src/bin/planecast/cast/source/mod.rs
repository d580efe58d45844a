//! Where rays come from: one kind of [`Source`] for each way of giving them.

mod fan;
mod table;

use planecast::io::_results::overlay_rays;
use planecast::io::Reader;
use planecast::{Camera, Origin, OwnedRays, Rays};

use super::args::Args;
use super::block::{BLOCK_RAYS, Occurrences};
use crate::failure::Failure;
use crate::input;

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

pub fn open(args: &Args, &camera: &Camera, origin: Origin) -> Result<Box<dyn Source>, Failure> {
    let columns = &args.per_ray;
    Ok(if let Some(path) = &args.rays {
        match columns[..] {
            [] => table::source(input::table(path, origin, Reader::rays)?, Into::into),
            _ => {
                let table = input::table(path, origin, |it, file| it.filtered_rays(file, columns))?;
                table::filtered(table, Into::into)
            }
        }
    } else if let Some(path) = &args.segments {
        match columns[..] {
            [] => table::source(input::table(path, origin, Reader::segments)?, OwnedRays::segments),
            _ => {
                let table =
                    input::table(path, origin, |it, file| it.filtered_segments(file, columns))?;
                table::filtered(table, OwnedRays::segments)
            }
        }
    } else if let Some(path) = &args.points {
        // An overlay has no position to rebase, so its rays are.
        if args.camera.is_none() && origin != Origin::ZERO {
            let table =
                input::table(path, origin, |it, file| it.screen_points(file).map(overlay_rays))?;
            table::source(table, Into::into)
        } else {
            let table = input::table(path, origin, Reader::screen_points)?;
            table::source(table, move |points| OwnedRays::points(&camera, points))
        }
    } else if let Some(path) = &args.inside {
        table::source(input::table(path, origin, Reader::positions)?, OwnedRays::probes)
    } else if let (Some(origins), Some(directions)) = (&args.origins, &args.directions) {
        Box::new(fan::Fan::open(origins, directions, origin, args.sum)?)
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
