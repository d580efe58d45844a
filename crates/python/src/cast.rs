//! Any question, a block at a time. The answers go into NumPy's own memory.

use std::sync::{Mutex, OnceLock, PoisonError};

use bytemuck::{cast_slice, cast_slice_mut};
use numpy::{PyReadwriteArray1, PyReadwriteArray2};
use planecast::named::{Answers, Scalar, Spec, doubt_of_report};
use planecast::verify::Report;
use planecast::{Backend, PlaneCast, Precision, Rebasing, Runner, WorldPlanes, WorldRays};
use pollster::block_on;
use pyo3::prelude::*;
use pyo3::pybacked::PyBackedStr;
use rayon::prelude::*;

use crate::block::Block;
use crate::errors::{OrRaise, check, invalid, note};
use crate::lists::Lists;
use crate::needs::Deferred;
use crate::process::{self, Workers};
use crate::rows::stays_here;
use crate::snapshot::{Snapshot, Trail};
use crate::vectors::Floats;
use crate::watch;

/// What all the blocks of one call share.
#[pyclass(frozen, module = "planecast._core")]
pub struct Cast {
    snapshot: Snapshot,
    backend: Backend,
    spec: Spec,
    /// What the engine may have to build for it.
    deferred: &'static [Deferred],
    /// On all the blocks that have been verified.
    report: Mutex<Report>,
    doubt: OnceLock<String>,
}

impl Cast {
    /// Without the GIL, has `ask` cast a block's rays, checks them, and hands the answers to `take`.
    fn run<'a, T: Send>(
        &self,
        (py, block): (Python<'_>, &'a Block<'_>),
        ask: impl FnOnce(Runner<'_>, WorldRays<'a>) -> planecast::Result<Answers<'a>> + Send,
        take: impl FnOnce(Answers<'a>) -> PyResult<T> + Send,
    ) -> PyResult<T> {
        let (backend, workers) = match self.backend {
            Backend::Auto | Backend::Cpu if self.spec.is_small(block.size) => {
                (Backend::Cpu, Workers::Caller)
            }
            backend => (backend, self.snapshot.threads.pool(py)?),
        };
        let caster = process::caster(py, backend)?.with_cancel_token(watch::token());
        let (rays, start) = (block.rays()?, block.start);
        workers.detach(py, || {
            let (Snapshot { world, debts, .. }, runner) = (&self.snapshot, Runner::Caster(&caster));
            let answers = debts.settle(world, self.deferred, || ask(runner, rays).or_raise())?;
            note(answers.run());
            answers.doubt().map(|doubt| self.doubt.get_or_init(|| doubt.to_owned()));
            if let Some(report) = answers.run().report() {
                check(report, start)?;
                self.report.lock().unwrap_or_else(PoisonError::into_inner).append(report.clone());
            }
            take(answers)
        })
    }

    fn ask<'a>(
        &self,
        spec: Spec,
        out: Option<&'a mut [u8]>,
    ) -> impl FnOnce(Runner<'_>, WorldRays<'a>) -> planecast::Result<Answers<'a>> {
        move |runner, rays| block_on(spec.cast(&self.snapshot.world, runner, rays, out))
    }
}

#[pymethods]
impl Cast {
    #[new]
    fn new(
        snapshot: &Snapshot,
        backend: &str,
        name: &str,
        settings: Vec<(PyBackedStr, PyBackedStr)>,
    ) -> PyResult<Self> {
        let backend = match backend {
            "cpu" => Backend::Cpu,
            "gpu" => Backend::Gpu,
            _ => Backend::Auto,
        };
        let mut spec = Spec::new(name).or_raise()?;
        spec.verifies = snapshot.verifies;
        settings
            .iter()
            .try_for_each(|(name, text)| spec.set(name, text))
            .and_then(|()| spec.check())
            .or_raise()?;
        let is_signed = settings.iter().any(|(name, text)| name == "signed" && text == "True");
        let deferred: &[_] = match name {
            "exposure" => &[Deferred::Trees, Deferred::TransparentShells],
            _ if name == "inside" || is_signed => &[Deferred::Trees, Deferred::Shells],
            _ => &[Deferred::Trees],
        };
        Ok(Self {
            snapshot: snapshot.clone(),
            deferred,
            backend,
            spec,
            report: Mutex::default(),
            doubt: OnceLock::new(),
        })
    }

    /// The type of its answers, if each is one number.
    #[getter]
    fn dtype(&self) -> Option<&str> {
        self.spec.kind.scalar().map(|it| it.numpy()).map(|it| if it == "|u1" { "?" } else { it })
    }

    /// Whether it looks for the closest points.
    #[getter]
    fn sorts_points(&self) -> bool {
        self.spec.kind.takes("max_distance")
    }

    /// What to warn the user of, after the blocks so far.
    fn doubts(&self) -> Vec<String> {
        let report = self.report.lock().unwrap_or_else(PoisonError::into_inner);
        self.doubt.get().cloned().into_iter().chain(doubt_of_report(&report)).collect()
    }

    /// Writes each ray's record, whatever `out` held.
    fn values(
        &self,
        py: Python<'_>,
        block: Block<'_>,
        mut out: PyReadwriteArray1<'_, u8>,
    ) -> PyResult<()> {
        let out = out.as_slice_mut()?;
        if self.spec.kind.scalar() != Some(Scalar::Flag) {
            return self.run((py, &block), self.ask(self.spec, Some(out)), |_| Ok(()));
        }
        // Bytes are checked one by one before they can be lent as flags, which is slower than a copy.
        self.run((py, &block), self.ask(self.spec, None), |answers| {
            let (flags, part) = (answers.records(), 1 << 18);
            match out.len() <= part || stays_here(out.len()) {
                true => out.copy_from_slice(flags),
                // Threads share the first touch of the new pages.
                false => out
                    .par_chunks_mut(part)
                    .zip(flags.par_chunks(part))
                    .for_each(|(to, from)| to.copy_from_slice(from)),
            }
            Ok(())
        })
    }

    /// Writes the sum of each origin of a fan.
    fn sums(
        &self,
        py: Python<'_>,
        block: Block<'_>,
        mut out: PyReadwriteArray1<'_, u8>,
    ) -> PyResult<()> {
        let mut spec = self.spec;
        spec.set("sum", "").or_raise()?;
        self.run((py, &block), self.ask(spec, Some(out.as_slice_mut()?)), |_| Ok(()))
    }

    /// For pixels or a fan, whose hits need nothing but their records.
    fn traced_hits(
        &self,
        py: Python<'_>,
        block: Block<'_>,
        mut records: PyReadwriteArray2<'_, u32>,
    ) -> PyResult<Trail> {
        let out = Some(cast_slice_mut(records.as_slice_mut()?));
        self.run((py, &block), self.ask(self.spec, out), |mut answers| {
            let trail = answers.hits_mut().and_then(Trail::finish);
            trail.ok_or_else(|| invalid("block", "is neither pixels nor a fan"))
        })
    }

    /// `normals` may be empty.
    fn hits(
        &self,
        py: Python<'_>,
        block: Block<'_>,
        mut records: PyReadwriteArray2<'_, u32>,
        mut rough: PyReadwriteArray2<'_, u32>,
        mut normals: PyReadwriteArray2<'_, f32>,
    ) -> PyResult<()> {
        let (rough, normals) = (rough.as_slice_mut()?, normals.as_slice_mut()?.as_chunks_mut().0);
        self.run(
            (py, &block),
            self.ask(self.spec, Some(cast_slice_mut(records.as_slice_mut()?))),
            |mut answers| {
                self.snapshot.finish(
                    answers.hits_mut().expect("the question has hits"),
                    rough,
                    normals,
                );
                Ok(())
            },
        )
    }

    /// Appends the hits to `lists`, and writes how many each ray has and whether they were cut.
    fn lists(
        &self,
        py: Python<'_>,
        block: Block<'_>,
        lists: &mut Lists,
        mut counts: PyReadwriteArray1<'_, i64>,
        mut truncated: PyReadwriteArray1<'_, bool>,
    ) -> PyResult<()> {
        let (places, mut spec) =
            (counts.as_slice_mut()?.iter_mut().zip(truncated.as_slice_mut()?), self.spec);
        spec.query = spec.query.with_max_total_hits(lists.room);
        self.run((py, &block), self.ask(spec, None), |mut answers| {
            let hits = answers.hits_mut().expect("the question has hits");
            let found = hits.lists().expect("the question lists them");
            for (ray, (count, is_cut)) in places.enumerate() {
                (*count, *is_cut) = (found[ray].len() as i64, found.is_truncated(ray));
            }
            lists.append(&self.snapshot, hits)
        })
    }

    /// Meets one plane, or one for each ray, and not the snapshot's shapes.
    fn plane(
        &self,
        py: Python<'_>,
        block: Block<'_>,
        planes: Floats<'_>,
        exact: bool,
        mut enter: PyReadwriteArray1<'_, f32>,
    ) -> PyResult<()> {
        let planes = match &planes {
            Floats::Single(planes) => WorldPlanes::Single(cast_slice(planes.as_slice()?)),
            Floats::Double(planes) => WorldPlanes::Double(planes.as_slice()?.as_chunks().0.into()),
        };
        let precision = if exact { Precision::Exact } else { Precision::Fast };
        let (cast, out) = (
            PlaneCast { planes, rebasing: Rebasing::Auto, precision },
            cast_slice_mut(enter.as_slice_mut()?),
        );
        let ask = |runner: Runner<'_>, rays| {
            block_on(cast.run(runner, rays, (false, self.spec.verifies), Some(out)))
        };
        self.run((py, &block), ask, |_| Ok(()))
    }
}
