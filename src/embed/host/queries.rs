//! A method for each kind of query.

use super::embed::buffers::Growing;
use super::embed::guard::guarded;
use super::embed::passes::Dispatch;
use super::embed::raycaster::Outputs;
use super::embed::{DeviceRays, DeviceScene, Raycaster};
use super::wgpu::{BufferSlice, CommandEncoder};
use crate::error::Result;
use crate::job::{All, Any, Count, Inside, Nearest, QueryKind, Sums};
use crate::kernel::Kernel;
use crate::scene::sum::DeviceTotal;
use crate::scene::{Query, Sum};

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
    /// its list was cut, or [`COUNT_UNFINISHED`](super::embed::COUNT_UNFINISHED). If the whole
    /// count is of no use, [`DeviceRays::with_pruning`] spares the search for it.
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

    /// Writes a u32 for each ray to `counts`: how many hits it has, or
    /// [`COUNT_UNFINISHED`](super::embed::COUNT_UNFINISHED).
    ///
    /// # Errors
    /// See [`Raycaster`].
    pub fn count(
        &mut self,
        encoder: &mut CommandEncoder,
        scene: &DeviceScene,
        query: &Query,
        rays: DeviceRays<'_>,
        counts: BufferSlice<'_>,
    ) -> Result<()> {
        let outputs = Outputs { hits: None, counts: Some(("counts", counts)) };
        let plan = self.plan(scene, (query, Count::INFO), rays, outputs)?;
        self.passes.record(encoder, &plan)
    }

    /// Writes a u32 for each ray to `inside`: 1 or 0 as [`Caster::inside`](crate::Caster::inside)
    /// answers, or [`COUNT_UNFINISHED`](super::embed::COUNT_UNFINISHED).
    ///
    /// # Errors
    /// See [`Raycaster`].
    pub fn inside(
        &mut self,
        encoder: &mut CommandEncoder,
        scene: &DeviceScene,
        query: &Query,
        rays: DeviceRays<'_>,
        inside: BufferSlice<'_>,
    ) -> Result<()> {
        let outputs = Outputs { hits: None, counts: Some(("inside", inside)) };
        let plan = self.plan(scene, (query, Inside::INFO), rays, outputs)?;
        self.passes.record(encoder, &plan)
    }

    /// Writes a [`Sum`] of 8 bytes for each origin of a fan to `sums`, with the bits that the CPU
    /// gives for the same hits. The raycaster keeps 48 bytes for each origin to add them up in.
    ///
    /// # Errors
    /// See [`Raycaster`]. The rays must be a [fan](DeviceRays::fan).
    pub fn sum(
        &mut self,
        encoder: &mut CommandEncoder,
        scene: &DeviceScene,
        query: &Query,
        fan: DeviceRays<'_>,
        sums: BufferSlice<'_>,
    ) -> Result<()> {
        let rays = fan.check(&self.passes.limits)?;
        let origins = u64::from(rays.params.fan.rows);
        let sums = self.output("sums", sums, origins * size_of::<Sum>() as u64, &rays)?;
        let (device, size) =
            (&self.passes.device, origins.max(1) * size_of::<DeviceTotal>() as u64);
        let totals = guarded(device, || Ok(self.totals.at_least(device, size).clone()));
        let totals = totals.inspect_err(|_| self.totals = Growing::default())?;

        let outputs = Outputs { hits: None, counts: Some(("totals", totals.slice(..))) };
        let mut plan = self.plan(scene, (query, Sums::INFO), fan, outputs)?;
        let Dispatch { buffers: [.., totals], workgroups, .. } = plan.dispatches[0];
        let kernel = Kernel::Sums { entry_point: "round_totals" };
        plan.dispatches.push(Dispatch { kernel, buffers: [None, Some(sums), totals], workgroups });
        self.passes.record(encoder, &plan)
    }
}
