//! A table with a row for each ray.

use planecast::OwnedRays;

use super::filters::Rows;
use super::{Part, Source};
use crate::cast::block::{BLOCK_RAYS, Occurrences};
use crate::failure::Failure;

struct RayTable<Row, T, F> {
    rows: Rows<Row, T>,
    rays_of: F,
    /// A terminal would wait for a second end.
    has_ended: bool,
}

pub fn source<Row: 'static, T: 'static>(
    rows: Rows<Row, T>,
    rays_of: impl Fn(Vec<T>) -> OwnedRays + Send + 'static,
) -> Box<dyn Source> {
    Box::new(RayTable { rows, rays_of, has_ended: false })
}

impl<Row, T, F: Fn(Vec<T>) -> OwnedRays + Send> Source for RayTable<Row, T, F> {
    fn read(&mut self) -> Result<Option<Part>, Failure> {
        if self.has_ended {
            return Ok(None);
        }
        let (items, filters) = self.rows.read(BLOCK_RAYS)?;
        self.has_ended = items.len() < BLOCK_RAYS;
        let mut rays = (self.rays_of)(items);
        if let Some(filters) = filters {
            rays = rays.with_filters(filters)?;
        }
        let invalid = Occurrences::among(rays.as_rays().iter().map(|ray| !ray.is_valid()));
        Ok(Some(Part { rays, invalid, progress: self.rows.table.bytes_read() }))
    }

    fn count(&self) -> Option<u64> {
        self.rows.table.row_count()
    }

    fn size(&self) -> Option<u64> {
        self.rows.table.total_bytes()
    }
}
