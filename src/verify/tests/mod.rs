//! Each check is tested in both directions: honest arithmetic passes, and planted faults do not.

mod device;
mod planes;
