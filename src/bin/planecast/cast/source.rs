//! Where rays come from: a table, or a camera's pixels. They are given out a block at a time.

use planecast::io::{RayTable, Reader, RowKind};
use planecast::named::Spec;
use planecast::{FanDirections, World, WorldCamera, WorldRays};

use super::args::Args;
use super::block::{BLOCK_RAYS, Block, Occurrences};
use crate::failure::Failure;
use crate::input::{FileOrStdin, open};

/// The most origins of a fan that are read at once, and the most rays that they may stand for.
const PAGE_ORIGINS: usize = 1 << 16;
const PAGE_RAYS: usize = 1 << 34;

pub struct Source {
    table: Option<RayTable<FileOrStdin>>,
    page_rows: usize,
    block_rays: usize,
    /// What is left of the last page, and the progress at its end.
    rest: Option<(WorldRays<'static>, u64)>,
    progress: u64,
    rays_read: u64,
    /// The number of rays, where it is known in advance.
    pub count: Option<u64>,
    /// What [`Block::progress`] counts up to: bytes of a table, or pixels. A pipe has no size.
    pub size: Option<u64>,
}

impl Source {
    pub fn open(
        args: &Args,
        spec: &Spec,
        camera: &WorldCamera,
        world: Option<&World>,
    ) -> Result<Self, Failure> {
        let (reader, is_summed, mut width) = (Reader::new(), spec.is_summed(), None);
        let table = if let Some(path) = &args.rays {
            Some((path, RowKind::Rays))
        } else if let Some(path) = &args.segments {
            Some((path, RowKind::Segments))
        } else if let Some(path) = &args.points {
            Some((path, RowKind::Points(Box::new(*camera))))
        } else if let (Some(origins), Some(directions)) = (&args.origins, &args.directions) {
            let directions = reader.directions(open(directions)?, is_summed)?;
            width = Some(directions.len());
            Some((origins, RowKind::of_fan(spec.kind, directions)))
        } else {
            args.question.about_points.as_ref().map(|(_, path)| (path, RowKind::Positions))
        };
        let mut source = Self {
            table: None,
            page_rows: width.map_or(BLOCK_RAYS, |it| PAGE_ORIGINS.min(PAGE_RAYS / it.max(1))),
            // Summed rays take no memory, and a block of them must hold whole origins.
            block_rays: if is_summed { FanDirections::MAX } else { BLOCK_RAYS },
            rest: None,
            progress: 0,
            rays_read: 0,
            count: None,
            size: None,
        };
        let Some((path, kind)) = table else {
            let pixels = WorldRays::pixels(camera)?;
            let len = pixels.len() as u64;
            return Ok(Self {
                rest: Some((pixels, len)),
                count: Some(len),
                size: Some(len),
                ..source
            });
        };
        let table =
            reader.world_rays(open(path)?, kind, world.map(|it| (it, &args.per_ray[..])))?;
        if let (Some(rows), width) = (table.row_count(), width.unwrap_or(1)) {
            source.count = Some(rows.checked_mul(width as u64).ok_or_else(|| {
                Failure::bad_input(format!(
                    "{}: {rows} origins × {width} directions are too many rays to number; split the origins",
                    table.name()
                ))
            })?);
        }
        Ok(Self { size: table.total_bytes(), table: Some(table), ..source })
    }

    pub fn is_single(&self) -> bool {
        self.table.as_ref().is_some_and(RayTable::is_single)
    }

    /// The next rays, until there are none. They have no planes yet.
    pub fn read(&mut self) -> Result<Option<Block>, Failure> {
        let ((page, end), (count, first)) = match (self.rest.take(), &mut self.table) {
            (Some(rest), _) => (rest, (0, None)),
            // A terminal would wait for a second end.
            (None, Some(table)) if !table.has_ended() => {
                let page = table.read(self.page_rows)?;
                let invalid = page.invalid();
                ((page, table.bytes_read()), invalid)
            }
            _ => return Ok(None),
        };
        let invalid = Occurrences { count: count as u64, first: first.map(|it| it as u64) };
        let (len, first) = (page.part_len(self.block_rays), self.rays_read);
        self.rest = (len < page.len()).then(|| (page.part(len..page.len()), end));
        self.rays_read += len as u64;
        // A fan's table is read well ahead of its rays, so its bytes are shared out among the blocks.
        self.progress +=
            end.saturating_sub(self.progress) / page.len().div_ceil(len.max(1)).max(1) as u64;
        Ok(Some(Block {
            first,
            rays: page.part(0..len),
            planes: Vec::new(),
            invalid,
            progress: self.progress,
        }))
    }
}
