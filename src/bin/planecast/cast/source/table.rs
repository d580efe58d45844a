//! A table with a row for each ray.

use planecast::{OwnedRays, RayFilter};

use super::{Part, Source};
use crate::cast::block::{BLOCK_RAYS, Occurrences};
use crate::failure::Failure;
use crate::input::Table;

struct Rows<T, F> {
    table: Table<T>,
    rays_of: F,
    /// A terminal would wait for a second end.
    has_ended: bool,
}

pub fn source<T: 'static>(
    table: Table<T>,
    rays_of: impl Fn(Vec<T>) -> OwnedRays + Send + 'static,
) -> Box<dyn Source> {
    Box::new(Rows { table, rays_of: move |rows| Ok(rays_of(rows)), has_ended: false })
}

pub fn filtered<T: 'static>(
    table: Table<(T, RayFilter)>,
    rays_of: fn(Vec<T>) -> OwnedRays,
) -> Box<dyn Source> {
    let rays_of = move |rows: Vec<(T, RayFilter)>| {
        let (rows, filters) = rows.into_iter().unzip();
        rays_of(rows).with_filters(filters)
    };
    Box::new(Rows { table, rays_of, has_ended: false })
}

impl<T, F: Fn(Vec<T>) -> planecast::Result<OwnedRays> + Send> Source for Rows<T, F> {
    fn read(&mut self) -> Result<Option<Part>, Failure> {
        if self.has_ended {
            return Ok(None);
        }
        let rows = self.table.read(BLOCK_RAYS)?;
        self.has_ended = rows.len() < BLOCK_RAYS;
        let rays = (self.rays_of)(rows)?;
        let invalid = Occurrences::among(rays.as_rays().iter().map(|ray| !ray.is_valid()));
        Ok(Some(Part { rays, invalid, progress: self.table.bytes_read() }))
    }

    fn count(&self) -> Option<u64> {
        self.table.row_count()
    }

    fn size(&self) -> Option<u64> {
        self.table.total_bytes()
    }
}
