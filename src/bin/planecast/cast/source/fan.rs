//! `--origins` and `--directions`. The directions are held whole, and the origins streamed.

use std::collections::VecDeque;
use std::path::Path;

use planecast::io::Reader;
use planecast::{FanDirections, FanOrigin, Origin, OwnedRays, Rays};

use super::filters::Rows;
use super::{Part, Source};
use crate::cast::block::{BLOCK_RAYS, Occurrences};
use crate::failure::Failure;
use crate::input::{self, Table};

/// The rows of either table that are read at once.
const PAGE: usize = 1 << 16;
/// Bounds the blocks that a page of origins is cut into.
const PAGE_RAYS: usize = 1 << 34;

struct Fan<Row> {
    origins: Rows<Row, FanOrigin>,
    directions: FanDirections,
    /// Those of an origin that is itself valid.
    invalid: Occurrences,
    block_rays: usize,
    pending: VecDeque<Part>,
    progress: u64,
    has_ended: bool,
}

pub fn source<Row: 'static>(
    origins: Rows<Row, FanOrigin>,
    directions: &Path,
    sums: bool,
) -> Result<Box<dyn Source>, Failure> {
    // An origin does not move directions.
    let directions = if sums {
        let table = input::table(directions, Origin::ZERO, Reader::fan_directions)?;
        FanDirections::weighted(read_directions(table)?)?
    } else {
        let table = input::table(directions, Origin::ZERO, Reader::unweighted_directions)?;
        FanDirections::new(read_directions(table)?)?
    };
    Ok(Box::new(Fan::new(origins, directions, sums)?))
}

impl<Row> Fan<Row> {
    fn new(
        origins: Rows<Row, FanOrigin>,
        directions: FanDirections,
        sums: bool,
    ) -> Result<Self, Failure> {
        let width = directions.len() as u64;
        if let Some(rows) =
            origins.table.row_count().filter(|rows| rows.checked_mul(width).is_none())
        {
            return Err(Failure::bad_input(format!(
                "{}: {rows} origins × {width} directions are too many rays to number; split the origins",
                origins.table.name()
            )));
        }
        let lone = [FanOrigin::at([0.0; 3])];
        let invalid =
            Occurrences::among(Rays::fan(&lone, &directions)?.iter().map(|ray| !ray.is_valid()));
        // Summed rays take no memory, and a block of them must hold whole origins.
        let block_rays = if sums { FanDirections::MAX } else { BLOCK_RAYS };
        Ok(Self {
            origins,
            directions,
            invalid,
            block_rays,
            pending: VecDeque::new(),
            progress: 0,
            has_ended: false,
        })
    }

    fn read_page(&mut self) -> Result<(), Failure> {
        let width = self.directions.len();
        let wanted = PAGE.min(PAGE_RAYS / width.max(1));
        let (origins, filters) = self.origins.read(wanted)?;
        self.has_ended = origins.len() < wanted;
        let mut invalid = Occurrences::default();
        for (row, origin) in origins.iter().enumerate().filter(|_| width > 0) {
            let all = Occurrences { count: width as u64, first: Some(0) };
            let is_finite = origin.position().iter().all(|it| it.is_finite());
            invalid.add((row * width) as u64, if is_finite { self.invalid } else { all });
        }

        let mut page = Rays::fan(&origins, &self.directions)?;
        if let Some(filters) = &filters {
            page = page.with_filters(filters)?;
        }
        let mut blocks: Vec<OwnedRays> = page.chunks(self.block_rays).map(Into::into).collect();
        if width == 0 {
            // It has no rays, but its origins have sums.
            blocks.push(page.into());
        }
        // The table is read well ahead of the rays, so its bytes are shared out among the blocks.
        let (start, count) = (self.progress, blocks.len() as u64);
        self.progress = self.origins.table.bytes_read().max(start);
        for (done, rays) in (1..).zip(blocks) {
            let progress = start + (self.progress - start) * done / count;
            self.pending.push_back(Part { rays, invalid: std::mem::take(&mut invalid), progress });
        }
        Ok(())
    }
}

impl<Row> Source for Fan<Row> {
    fn read(&mut self) -> Result<Option<Part>, Failure> {
        if self.pending.is_empty() && !self.has_ended {
            self.read_page()?;
        }
        Ok(self.pending.pop_front())
    }

    fn count(&self) -> Option<u64> {
        Some(self.origins.table.row_count()? * self.directions.len() as u64)
    }

    fn size(&self) -> Option<u64> {
        self.origins.table.total_bytes()
    }
}

fn read_directions<T>(mut table: Table<T>) -> Result<Vec<T>, Failure> {
    let mut rows = Vec::new();
    loop {
        if table.row_count().unwrap_or(rows.len() as u64) > FanDirections::MAX as u64 {
            return Err(Failure::bad_input(format!(
                "{}: it has more than {} directions; split them among several casts",
                table.name(),
                FanDirections::MAX
            )));
        }
        let mut page = table.read(PAGE)?;
        let is_last = page.len() < PAGE;
        rows.append(&mut page);
        if is_last {
            return Ok(rows);
        }
    }
}
