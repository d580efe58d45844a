//! Builds TIFF files.

use std::collections::BTreeMap;

#[derive(Clone)]
pub enum Field {
    Shorts(Vec<u16>),
    Longs(Vec<u32>),
    Doubles(Vec<f64>),
    Text(&'static str),
}

/// Not compressed, with its directory before its chunks.
#[derive(Clone)]
pub struct Sample {
    fields: BTreeMap<u16, Field>,
    /// An empty one is left out.
    pub chunks: Vec<Vec<u8>>,
    /// How many times the directory lists them.
    pub repeats: usize,
    is_big_endian: bool,
}

impl Sample {
    /// One strip of 3 by 2 floats, which count from 1.
    pub fn new() -> Self {
        Self::of(3, [1_f32, 2.0, 3.0, 4.0, 5.0, 6.0].map(f32::to_le_bytes), false)
    }

    /// One strip of 3 by 2 samples of this `SampleFormat`, which are given as little-endian.
    pub fn of<const N: usize>(format: u16, mut samples: [[u8; N]; 6], is_big_endian: bool) -> Self {
        if is_big_endian {
            samples.iter_mut().for_each(|it| it.reverse());
        }
        Self { fields: BTreeMap::new(), chunks: vec![samples.concat()], repeats: 1, is_big_endian }
            .short(256, 3)
            .short(257, 2)
            .short(258, 8 * N as u16)
            .short(262, 1)
            .short(339, format)
    }

    pub fn with(mut self, tag: u16, field: Field) -> Self {
        self.fields.insert(tag, field);
        self
    }

    pub fn short(self, tag: u16, value: u16) -> Self {
        self.with(tag, Field::Shorts(vec![value]))
    }

    pub fn doubles(self, tag: u16, values: &[f64]) -> Self {
        self.with(tag, Field::Doubles(values.into()))
    }

    /// Sets the GeoKeys, and their citation.
    pub fn keys(self, keys: &[[u16; 2]], citation: &'static str) -> Self {
        let header = [1, 1, 0, keys.len() as u16 + 1, 1026, 34737, citation.len() as u16, 0];
        let entries = keys.iter().flat_map(|&[key, value]| [key, 0, 1, value]);
        self.with(34735, Field::Shorts(header.into_iter().chain(entries).collect()))
            .with(34737, Field::Text(citation))
    }

    pub fn bytes(&self) -> Vec<u8> {
        // The directory's size does not depend on the offsets in it.
        let start = self.directory(0).len();
        [self.directory(start as u32), self.chunks.concat()].concat()
    }

    fn directory(&self, mut next: u32) -> Vec<u8> {
        let lengths: Vec<u32> = self.chunks.iter().map(|it| it.len() as u32).collect();
        let offsets = lengths.iter().map(|&length| {
            next += length;
            if length == 0 { 0 } else { next - length }
        });
        let tags = if self.fields.contains_key(&322) { [324, 325] } else { [273, 279] };
        let whole =
            self.clone().with(tags[0], Field::Longs(Vec::from_iter(offsets).repeat(self.repeats)));
        let fields = whole.with(tags[1], Field::Longs(lengths.repeat(self.repeats))).fields;

        let short = |it: u16| self.ordered(it.to_le_bytes());
        let long = |it: u32| self.ordered(it.to_le_bytes());
        let order = if self.is_big_endian { b"MM" } else { b"II" };
        let mut bytes = [order.to_vec(), short(42), long(8), short(fields.len() as u16)].concat();
        let (start, mut values) = (bytes.len() + 12 * fields.len() + 4, Vec::new());
        for (tag, field) in fields {
            let (kind, items): (_, Vec<_>) = match field {
                Field::Text(text) => (2, text.bytes().chain([0]).map(|it| vec![it]).collect()),
                Field::Shorts(all) => (3, all.into_iter().map(short).collect()),
                Field::Longs(all) => (4, all.into_iter().map(long).collect()),
                Field::Doubles(all) => {
                    (12, all.iter().map(|it| self.ordered(it.to_le_bytes())).collect())
                }
            };
            let mut value = items.concat();
            if value.len() > 4 {
                let offset = long((start + values.len()) as u32);
                values.extend(std::mem::replace(&mut value, offset));
            }
            value.resize(4, 0);
            bytes.extend([short(tag), short(kind), long(items.len() as u32), value].concat());
        }
        [bytes, long(0), values].concat()
    }

    fn ordered<const N: usize>(&self, little: [u8; N]) -> Vec<u8> {
        if self.is_big_endian { little.into_iter().rev().collect() } else { little.into() }
    }
}
