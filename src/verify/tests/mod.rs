//! Each check is tested in both directions: honest arithmetic passes, and planted faults do not.

mod bulk;
mod casts;
mod colliders;
mod device;
mod faults;
mod honest;
mod planes;
mod worlds;
