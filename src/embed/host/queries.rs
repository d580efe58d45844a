//! A method for each kind of query.

use super::embed::raycaster::Outputs;
use super::embed::{DeviceRays, DeviceScene, Raycaster};
use super::wgpu::{BufferSlice, CommandEncoder};
use crate::error::Result;
use crate::job::{All, Any, Nearest, QueryKind};
use crate::scene::Query;

impl Raycaster {
    /// Writes each ray's first [`Hit`](crate::Hit) in the query's order to `hits`, or a miss.
    ///
    /// A ray that the device gave up on is neither: see [`Hit::is_unfinished`](crate::Hit::is_unfinished).
    ///
    /// # Errors
    /// See [`Raycaster`].
    pub fn nearest(
        &mut self,
        encoder: &mut CommandEncoder,
        scene: &DeviceScene,
        query: &Query,
        rays: DeviceRays<'_>,
        hits: BufferSlice<'_>,
    ) -> Result<()> {
        let outputs = Outputs { hits: Some(hits), counts: None };
        let plan = self.plan(scene, (query, Nearest::INFO), rays, outputs)?;
        self.passes.record(encoder, &plan)
    }

    /// Writes a u32 for each ray to `found`: 1 if it hits anything, 0 if not, or
    /// [`COUNT_UNFINISHED`](super::embed::COUNT_UNFINISHED).
    ///
    /// # Errors
    /// See [`Raycaster`].
    pub fn any(
        &mut self,
        encoder: &mut CommandEncoder,
        scene: &DeviceScene,
        query: &Query,
        rays: DeviceRays<'_>,
        found: BufferSlice<'_>,
    ) -> Result<()> {
        let outputs = Outputs { hits: None, counts: Some(("found", found)) };
        let plan = self.plan(scene, (query, Any::INFO), rays, outputs)?;
        self.passes.record(encoder, &plan)
    }

    /// Writes each ray's first hits, sorted, to `hits`, which has room for the query's `max_hits`
    /// for each ray. Room that a ray does not need is left as it was.
    ///
    /// `counts` gets a u32 for each ray: how many hits it has in all, which is above `max_hits` if
    /// its list was cut, or [`COUNT_UNFINISHED`](super::embed::COUNT_UNFINISHED).
    ///
    /// # Errors
    /// See [`Raycaster`]. The query must set `max_hits`.
    pub fn all(
        &mut self,
        encoder: &mut CommandEncoder,
        scene: &DeviceScene,
        query: &Query,
        rays: DeviceRays<'_>,
        hits: BufferSlice<'_>,
        counts: BufferSlice<'_>,
    ) -> Result<()> {
        let outputs = Outputs { hits: Some(hits), counts: Some(("counts", counts)) };
        let plan = self.plan(scene, (query, All::INFO), rays, outputs)?;
        self.passes.record(encoder, &plan)
    }
}
