//! Reads a whole table, for the formats' tests.

use super::columns::Wanted;
use super::{Schema, Table};
use crate::io::Error;
use crate::io::testing::in_memory;

/// Rays as the table has them, with their directions not normalised.
pub const RAW_RAYS: Schema<[f32; 6]> = Schema {
    columns: Wanted::new(&["ox", "oy", "oz", "dx", "dy", "dz"], ""),
    items: |values, _| {
        values.as_chunks().0.iter().map(|row: &[f64; 6]| row.map(|it| it as f32)).collect()
    },
    positions: 0..0,
};

pub fn read_all<T>(
    name: &str,
    bytes: impl AsRef<[u8]>,
    schema: Schema<T>,
    block_rows: usize,
) -> Result<Vec<T>, Error> {
    let mut table = Table::open(in_memory(name, bytes.as_ref()), schema, crate::Origin::ZERO)?;
    let mut all = Vec::new();
    loop {
        let block = table.read(block_rows)?;
        let length = block.len();
        assert!(length <= block_rows);
        all.extend(block);
        if length < block_rows {
            assert_eq!(Some(table.bytes_read()), table.total_bytes());
            assert!(table.row_count().is_none_or(|count| count == all.len() as u64));
            return Ok(all);
        }
    }
}
