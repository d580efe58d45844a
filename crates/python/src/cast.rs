//! The queries, a block at a time. Each writes into NumPy's own memory.

use std::sync::{Mutex, PoisonError};

use numpy::{PyReadonlyArray2, PyReadwriteArray1, PyReadwriteArray2};
use planecast::verify::{self, Reference, Report};
use planecast::{Backend, Caster, Hit, Plane, Planes, Precision, Query, Scene};
use pyo3::prelude::*;

use crate::block::{Batch, Block};
use crate::errors::{OrRaise, check, note};
use crate::hits::{Lists, finish};
use crate::process::{self, Workers};
use crate::snapshot::Snapshot;

/// The CPU casts this many rays on the calling thread, and no GPU could answer them as soon.
const FEW_RAYS: usize = 1 << 9;

/// What all the blocks of one call share.
#[pyclass(frozen, module = "planecast._core")]
pub struct Cast {
    snapshot: Py<Snapshot>,
    backend: Backend,
    query: Query,
    /// On all the blocks that have been verified.
    report: Mutex<Report>,
}

impl Cast {
    fn scene(&self) -> &Scene {
        &self.snapshot.get().scene
    }

    /// Calls `work` with a block's rays, without the GIL.
    fn run<T: Send>(
        &self,
        py: Python<'_>,
        block: &Block<'_>,
        precision: Precision,
        work: impl FnOnce(&Caster, Batch<'_>) -> PyResult<T> + Send,
    ) -> PyResult<T> {
        let (snapshot, source) = (self.snapshot.get(), block.source()?);
        let (backend, workers) = match self.backend {
            Backend::Auto | Backend::Cpu
                if block.size <= FEW_RAYS && snapshot.reference.is_none() =>
            {
                (Backend::Cpu, Workers::Caller)
            }
            backend => (backend, snapshot.threads.pool(py)?),
        };
        let caster = process::caster(py, backend, precision)?;
        workers.detach(py, || source.with_rays(snapshot.origin, |batch| work(&caster, batch)))
    }

    /// Verifies the results of the block at `start`, if that was asked for.
    fn judge(&self, start: usize, judge: impl FnOnce(&Reference) -> Report) -> PyResult<()> {
        let Some(report) = self.snapshot.get().reference.as_deref().map(judge) else {
            return Ok(());
        };
        check(&report, start)?;
        self.report.lock().unwrap_or_else(PoisonError::into_inner).append(report);
        Ok(())
    }
}

#[pymethods]
impl Cast {
    #[new]
    fn new(
        snapshot: Py<Snapshot>,
        backend: &str,
        limits: (f32, f32, u32),
        flags: (bool, bool, bool),
        max_hits: Option<u32>,
    ) -> Self {
        let backend = match backend {
            "cpu" => Backend::Cpu,
            "gpu" => Backend::Gpu,
            _ => Backend::Auto,
        };
        let ((t_min, t_max, mask), (cull_back, touching, per_shape)) = (limits, flags);
        let query = Query::new().with_t_min(t_min).with_t_max(t_max).with_mask(mask);
        let query =
            query.with_cull_back(cull_back).with_touching(touching).with_per_shape(per_shape);
        let query = max_hits.map_or(query, |it| query.with_max_hits(it));
        Self { snapshot, backend, query, report: Mutex::default() }
    }

    /// Meets one plane, or one for each ray, and not the snapshot's shapes.
    fn plane(
        &self,
        py: Python<'_>,
        block: Block<'_>,
        planes: PyReadonlyArray2<'_, f32>,
        exact: bool,
        mut enter: PyReadwriteArray1<'_, f32>,
    ) -> PyResult<()> {
        let (enter, start) = (enter.as_slice_mut()?, block.start);
        let planes: Planes<'_> = match bytemuck::cast_slice::<f32, Plane>(planes.as_slice()?) {
            [plane] => plane.into(),
            planes => planes.into(),
        };
        self.run(
            py,
            &block,
            if exact { Precision::Exact } else { Precision::Fast },
            |caster, Batch { rays, .. }| {
                caster.cast_plane_into(planes, rays, enter).or_raise()?;
                self.judge(start, |_| match exact {
                    true => verify::plane_exact(planes, rays, enter),
                    false => verify::plane(planes, rays, enter),
                })
            },
        )
    }

    /// What to tell the user if the checks so far proved little.
    fn doubt(&self) -> Option<String> {
        let report = self.report.lock().unwrap_or_else(PoisonError::into_inner);
        (!report.is_conclusive()).then(|| report.to_string().lines().take(1).collect())
    }

    fn nearest(
        &self,
        py: Python<'_>,
        block: Block<'_>,
        mut records: PyReadwriteArray2<'_, u32>,
        mut points: PyReadwriteArray2<'_, f32>,
        mut normals: Option<PyReadwriteArray2<'_, f32>>,
    ) -> PyResult<()> {
        let hits: &mut [Hit] = bytemuck::cast_slice_mut(records.as_slice_mut()?);
        let (points, start) = (points.as_slice_mut()?.as_chunks_mut().0, block.start);
        let normals = normals.as_mut().map(|it| it.as_slice_mut()).transpose()?;
        self.run(py, &block, Precision::Fast, |caster, batch @ Batch { rays, .. }| {
            if let Some(normals) = normals {
                let results =
                    caster.nearest_with_normals(self.scene(), &self.query, rays).or_raise()?;
                note(results.run());
                self.judge(start, |it| it.nearest_with_normals(&self.query, rays, &results))?;
                hits.iter_mut()
                    .zip(normals.as_chunks_mut().0)
                    .zip(results)
                    .for_each(|((hit, normal), it)| (*hit, *normal) = it);
            } else {
                note(&caster.nearest_into(self.scene(), &self.query, rays, hits).or_raise()?);
                self.judge(start, |it| it.nearest(&self.query, rays, hits))?;
            }
            finish(batch, hits, points);
            Ok(())
        })
    }

    fn any(
        &self,
        py: Python<'_>,
        block: Block<'_>,
        mut hits: PyReadwriteArray1<'_, bool>,
    ) -> PyResult<()> {
        let (hits, start) = (hits.as_slice_mut()?, block.start);
        self.run(py, &block, Precision::Fast, |caster, Batch { rays, .. }| {
            note(&caster.any_into(self.scene(), &self.query, rays, hits).or_raise()?);
            self.judge(start, |it| it.any(&self.query, rays, hits))
        })
    }

    fn inside(
        &self,
        py: Python<'_>,
        block: Block<'_>,
        mut inside: PyReadwriteArray1<'_, bool>,
    ) -> PyResult<()> {
        let (inside, start) = (inside.as_slice_mut()?, block.start);
        self.run(py, &block, Precision::Fast, |caster, Batch { rays, .. }| {
            note(&caster.inside_into(self.scene(), &self.query, rays, inside).or_raise()?);
            self.judge(start, |it| it.inside(&self.query, rays, inside))
        })
    }

    fn count(
        &self,
        py: Python<'_>,
        block: Block<'_>,
        mut counts: PyReadwriteArray1<'_, u32>,
    ) -> PyResult<()> {
        let (counts, start) = (counts.as_slice_mut()?, block.start);
        self.run(py, &block, Precision::Fast, |caster, Batch { rays, .. }| {
            note(&caster.count_into(self.scene(), &self.query, rays, counts).or_raise()?);
            self.judge(start, |it| it.count(&self.query, rays, counts))
        })
    }

    /// For each origin of a fan, the weight of its rays that hit, or with no weights their number.
    fn sum(
        &self,
        py: Python<'_>,
        block: Block<'_>,
        mut totals: PyReadwriteArray1<'_, f64>,
    ) -> PyResult<()> {
        let (totals, start) = (totals.as_slice_mut()?, block.start);
        self.run(py, &block, Precision::Fast, |caster, Batch { rays, .. }| {
            let sums = caster.sum(self.scene(), &self.query, rays).or_raise()?;
            note(sums.run());
            // A block has too few rays for f32 to round their number.
            totals.iter_mut().zip(&sums).for_each(|(total, sum)| *total += f64::from(sum.weight()));
            self.judge(start, |it| it.sum(&self.query, rays, &sums))
        })
    }

    /// Appends the hits to `lists`, and writes where each ray's end and whether they were cut.
    fn all(
        &self,
        py: Python<'_>,
        block: Block<'_>,
        lists: &mut Lists,
        mut ends: PyReadwriteArray1<'_, i64>,
        mut truncated: PyReadwriteArray1<'_, bool>,
    ) -> PyResult<()> {
        let (ends, truncated, start) =
            (ends.as_slice_mut()?, truncated.as_slice_mut()?, block.start);
        let query = self.query.with_max_total_hits(lists.room());
        self.run(py, &block, Precision::Fast, |caster, batch @ Batch { rays, .. }| {
            let mut found = std::mem::take(&mut lists.found);
            note(&caster.all_into(self.scene(), &query, rays, &mut found).or_raise()?);
            (0..).zip(truncated).for_each(|(ray, is_cut)| *is_cut = found.is_truncated(ray));
            let normals = lists.append(self.scene(), batch, &found, ends)?;
            self.judge(start, |it| match normals {
                Some(normals) => it.all_with_normals(&query, rays, &found, normals),
                None => it.all(&query, rays, &found),
            })?;
            lists.found = found;
            Ok(())
        })
    }
}
