//! Fans' directions, which stay on the device while the host keeps and uses them.

use std::sync::{Arc, Weak};

use crate::embed::guard::failed;
use crate::embed::wgpu;
use crate::error::Result;
use crate::geometry::{DirectionTable, FanDirections};
use crate::kernel::fan::{direction_bytes, direction_parts};

/// The table unused for longest makes way for a new one.
const RESIDENT_TABLES: usize = 8;

/// With the last one used at the end.
#[derive(Debug, Default)]
pub struct ResidentDirections(pub(super) Vec<(Weak<DirectionTable>, wgpu::Buffer)>);

impl ResidentDirections {
    pub fn buffer(
        &mut self,
        device: &wgpu::Device,
        directions: &FanDirections,
    ) -> Result<wgpu::Buffer> {
        let (tables, table) = (&mut self.0, Arc::downgrade(&directions.0));
        tables.retain(|(table, _)| table.strong_count() > 0);
        let buffer = match tables.iter().position(|(other, _)| other.ptr_eq(&table)) {
            Some(index) => tables.remove(index).1,
            None => upload(device, directions)?,
        };
        if tables.len() == RESIDENT_TABLES {
            tables.remove(0);
        }
        tables.push((table, buffer.clone()));
        Ok(buffer)
    }
}

fn upload(device: &wgpu::Device, directions: &FanDirections) -> Result<wgpu::Buffer> {
    let buffer = device.create_buffer(&wgpu::BufferDescriptor {
        label: Some("planecast directions"),
        size: direction_bytes(directions),
        usage: wgpu::BufferUsages::STORAGE,
        mapped_at_creation: true,
    });
    let (mut view, mut end) = (buffer.get_mapped_range_mut(..).map_err(failed)?, 0);
    for part in direction_parts(directions) {
        view.slice(end..end + part.len()).copy_from_slice(part);
        end += part.len();
    }
    drop(view);
    buffer.unmap();
    Ok(buffer)
}
