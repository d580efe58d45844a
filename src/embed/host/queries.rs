//! The method for any question, and its shorthands.

use super::embed::buffers::{Growing, invalid};
use super::embed::guard::guarded;
use super::embed::passes::Dispatch;
use super::embed::{DeviceRays, DeviceScene, Raycaster};
use super::wgpu::{BufferSlice, CommandEncoder};
use crate::error::Result;
use crate::job::{
    All, Any, Closest, Count, Exposure, Input, Inside, Nearest, Overlaps, QueryInfo, QueryKind,
    Question, Sums,
};
use crate::kernel::Kernel;
use crate::scene::sum::DeviceTotal;
use crate::scene::{Query, Sum};

/// Declares a method that asks one question, and has a parameter for each of its outputs.
macro_rules! shorthand {
    ($(#[$doc:meta])* $name:ident, $question:ident, $($output:ident),+) => {
        $(#[$doc])*
        ///
        /// # Errors
        /// See [`Raycaster`].
        pub fn $name(
            &mut self,
            encoder: &mut CommandEncoder,
            scene: &DeviceScene,
            query: &Query,
            rays: DeviceRays<'_>,
            $($output: BufferSlice<'_>),+
        ) -> Result<()> {
            self.cast(encoder, scene, $question(*query), rays, &[$($output),+])
        }
    };
}

impl Raycaster {
    /// Records any [question](crate::ask). `outputs` are the buffers that its shorthand takes.
    ///
    /// An [`Exposure`] writes an f32 for each origin of a fan, which is NaN if the device gave up on one
    /// of its rays. Normals go to a buffer of their own, and only if [`DeviceRays::with_normals`]
    /// names one.
    ///
    /// # Errors
    /// See [`Raycaster`].
    pub fn cast<Q: Question>(
        &mut self,
        encoder: &mut CommandEncoder,
        scene: &DeviceScene,
        question: Q,
        input: DeviceRays<'_>,
        outputs: &[BufferSlice<'_>],
    ) -> Result<()> {
        let (query, kind) = (&Q::own(question.query()), Q::INFO);
        let outputs = match (kind.hits, kind.counts, outputs) {
            (_, _, &[sums]) if kind.input == Input::Fan => {
                return self.record_sums(encoder, scene, (query, kind), input, sums);
            }
            (Some(_), None, &[hits]) => [Some(hits), None],
            (None, Some(_), &[counts]) => [None, Some(counts)],
            (Some(_), Some(_), &[hits, counts]) => [Some(hits), Some(counts)],
            (hits, counts, _) => {
                let names = Vec::from_iter(hits.iter().chain(&counts).map(|it| it.name));
                return Err(invalid("outputs", format!("are {}; pass {names:?}", outputs.len())));
            }
        };
        let plan = self.plan(scene, (query, kind), input, outputs)?;
        self.passes.record(encoder, &plan)
    }

    shorthand! {
        /// Writes each ray's first [`Hit`](crate::Hit) in the query's order to `hits`, or a miss.
        ///
        /// A ray that the device gave up on is neither: see [`Hit::is_unfinished`](crate::Hit::is_unfinished).
        nearest, Nearest, hits
    }

    shorthand! {
        /// Writes a u32 for each ray to `found`: 1 if it hits anything, 0 if not, or
        /// [`COUNT_UNFINISHED`](super::embed::COUNT_UNFINISHED).
        any, Any, found
    }

    shorthand! {
        /// Writes each ray's first hits, sorted, to `hits`. The query must set `max_hits`, and `hits`
        /// has that much room for each ray. Room that a ray does not need is left as it was.
        ///
        /// `counts` gets a u32 for each ray: how many hits it has in all, which is above `max_hits` if
        /// its list was cut, or [`COUNT_UNFINISHED`](super::embed::COUNT_UNFINISHED). If the whole
        /// count is of no use, [`DeviceRays::with_pruning`] spares the search for it.
        all, All, hits, counts
    }

    shorthand! {
        /// Writes a u32 for each ray to `counts`: how many hits it has, or
        /// [`COUNT_UNFINISHED`](super::embed::COUNT_UNFINISHED).
        count, Count, counts
    }

    shorthand! {
        /// Writes a u32 for each ray to `inside`: 1 or 0 as [`Inside`] answers, or
        /// [`COUNT_UNFINISHED`](super::embed::COUNT_UNFINISHED).
        inside, Inside, inside
    }

    shorthand! {
        /// Writes each point's [`Closest`] point to `hits`, as [`nearest`](Self::nearest) does. One that
        /// comes near a stretched sphere or capsule is left unfinished.
        closest, Closest, hits
    }

    shorthand! {
        /// Writes each point's [`Overlaps`], as [`all`](Self::all) does.
        overlaps, Overlaps, hits, counts
    }

    shorthand! {
        /// Writes a [`Sum`] of 8 bytes for each origin of a [fan](DeviceRays::fan) to `sums`, with the
        /// bits that the CPU gives for the same hits. The raycaster keeps 48 bytes for each origin to
        /// add them up in.
        sum, Sums, sums
    }

    fn record_sums(
        &mut self,
        encoder: &mut CommandEncoder,
        scene: &DeviceScene,
        (query, kind): (&Query, &QueryInfo),
        fan: DeviceRays<'_>,
        sums: BufferSlice<'_>,
    ) -> Result<()> {
        let rays = fan.check(&self.passes.limits)?;
        let origins = u64::from(rays.params.fan.rows);
        let (name, stride, entry_point) = match kind == Exposure::INFO {
            true => ("exposures", size_of::<f32>(), "round_exposures"),
            false => ("sums", size_of::<Sum>(), "round_totals"),
        };
        let sums = self.output(name, sums, origins * stride as u64, &rays)?;
        let (device, size) =
            (&self.passes.device, origins.max(1) * size_of::<DeviceTotal>() as u64);
        let totals = guarded(device, || Ok(self.totals.at_least(device, size).clone()));
        let totals = totals.inspect_err(|_| self.totals = Growing::default())?;

        let mut plan = self.plan(scene, (query, kind), fan, [None, Some(totals.slice(..))])?;
        let Dispatch { buffers: [.., totals], workgroups, .. } = plan.dispatches[0];
        let kernel = Kernel::Sums { entry_point };
        plan.dispatches.push(Dispatch { kernel, buffers: [None, Some(sums), totals], workgroups });
        self.passes.record(encoder, &plan)
    }
}
