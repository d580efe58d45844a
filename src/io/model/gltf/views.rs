//! The bytes of a model's buffer views. A compressed one is decoded when it is first needed.

use std::cell::{Cell, OnceCell};

use super::buffers::Buffers;
use super::meshopt;
use super::schema::{Meshopt, View, item, within};
use crate::io::error::Problem;
use crate::io::input::Quota;
use crate::io::model::effort::Effort;
use crate::io::model::limits::{check_limit, most_decoded_bytes};

pub struct Views<'a> {
    all: Vec<(&'a View, OnceCell<Vec<u8>>)>,
    pub buffers: Buffers<'a>,
    decoded_bytes: Cell<usize>,
    quota: &'a Quota,
    effort: &'a Effort<'a>,
}

impl<'a> Views<'a> {
    pub fn new(
        all: &'a [View],
        buffers: Buffers<'a>,
        quota: &'a Quota,
        effort: &'a Effort<'a>,
    ) -> Self {
        let all = all.iter().map(|it| (it, OnceCell::new())).collect();
        Self { all, buffers, decoded_bytes: Cell::new(0), quota, effort }
    }

    /// Its bytes, and its stride if it has one.
    pub fn get(&self, index: usize) -> Result<(&[u8], Option<usize>), Problem> {
        let (view, decoded) = item(&self.all, index, "buffer view")?;
        let bytes = match (&view.extensions.meshopt, decoded.get()) {
            (None, _) => self.stored(index, view.buffer, view.byte_offset, view.byte_length)?,
            (_, Some(bytes)) => bytes,
            (Some(it), None) => {
                let source = self.stored(index, it.buffer, it.byte_offset, it.byte_length)?;
                let bytes = self.decode(it, source).map_err(within("buffer view", index))?;
                decoded.get_or_init(|| bytes)
            }
        };
        Ok((bytes, view.byte_stride.filter(|&it| it != 0)))
    }

    fn stored(
        &self,
        index: usize,
        buffer: usize,
        start: Option<u64>,
        length: u64,
    ) -> Result<&[u8], Problem> {
        let bytes = self.buffers.get(buffer)?;
        slice(bytes, start.unwrap_or(0), length.into()).ok_or_else(|| {
            let size = bytes.len();
            format!("buffer view {index} ends beyond the {size} bytes of buffer {buffer}").into()
        })
    }

    fn decode(&self, view: &Meshopt, source: &[u8]) -> Result<Vec<u8>, Problem> {
        let size = view.count.saturating_mul(view.byte_stride);
        self.decoded_bytes.update(|total| total.saturating_add(size));
        let limit = most_decoded_bytes(self.quota.most_triangles());
        check_limit(self.decoded_bytes.get(), limit, "bytes once it is decompressed")?;
        let excess = "its meshopt data is named again and again, or is nearly all repeats; export it without compression";
        self.effort.spend(size.saturating_add(source.len()), excess)?;
        meshopt::decode(view, source)
    }
}

pub fn slice(bytes: &[u8], start: u64, length: u128) -> Option<&[u8]> {
    bytes.get(usize::try_from(start).ok()?..)?.get(..usize::try_from(length).ok()?)
}
