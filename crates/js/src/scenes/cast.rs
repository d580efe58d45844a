//! Any question by its name, a block of rays at a time. `lib/job.ts` chooses the blocks.

use std::cell::RefCell;
use std::future::poll_fn;
use std::rc::Rc;
use std::time::Duration;

use futures::FutureExt;
use js_sys::{Object, Promise, Reflect};
use planecast::named::{Spec, doubt_of_report};
use planecast::{
    CancelToken, Error, PlaneCast, Precision, RayFilter, Rebasing, Run, Runner, WebCaster, World,
    WorldPlanes, WorldRays,
};
use wasm_bindgen::prelude::*;
use wasm_bindgen_futures::future_to_promise;
use web_time::Instant;

use super::caster::{Caster, reason};
use super::columns::Table;
use super::scene::Scene;
use super::source::Source;
use crate::arrays::fixed;
use crate::errors::{Result, Thrown};

/// A block whose lists are longer is cast again in parts, which bounds the module's memory.
const HITS_IN_A_BLOCK: usize = 1 << 19;
/// What the least block may list.
const HITS_ON_A_RAY: usize = 1 << 23;

#[wasm_bindgen(typescript_custom_section)]
const TYPES: &str = r#"
export interface Block {
  rays: number;
  /** The milliseconds for which it held the thread. */
  held: number;
  doubt?: string;
}
export interface Story {
  gpuRays: number;
  cpuRays: number;
  fallback?: string;
  report?: { passed: boolean; rays: number; wrong: number; text: string };
  doubt?: string;
}
"#;

#[wasm_bindgen]
pub struct Cast(Rc<Job>);

struct Job {
    /// As it was when the cast was asked for.
    world: World,
    spec: Spec,
    /// If there is one, it is cast at in place of the world.
    plane: Option<PlaneCast<'static>>,
    rays: WorldRays<'static>,
    filter: Option<RayFilter>,
    include: Vec<String>,
    run: RefCell<Run>,
}

#[wasm_bindgen]
impl Scene {
    /// `settings` are names and values in turn. A `plane` is cast at in place of the scene, and `name`
    /// is then its precision.
    pub fn cast(
        &mut self,
        name: &str,
        settings: Vec<String>,
        source: &Source,
        include: Vec<String>,
        verify: bool,
        plane: Option<Vec<f64>>,
    ) -> Result<Cast> {
        let mut spec = Spec::new(if plane.is_some() { "range" } else { name })?;
        spec.verifies = verify;
        settings.chunks_exact(2).try_for_each(|pair| spec.set(&pair[0], &pair[1]))?;
        spec.check()?;
        let plane = plane.map(|equation| PlaneCast {
            planes: WorldPlanes::Double(vec![fixed(&equation)].into()),
            rebasing: Rebasing::Auto,
            precision: if name == "exact" { Precision::Exact } else { Precision::Fast },
        });
        let (world, rays) = (self.world.clone(), source.rays(spec.kind, &mut self.fans)?);
        let (filter, run) = (source.shared_filter(), RefCell::default());
        Ok(Cast(Job { world, spec, plane, rays, filter, include, run }.into()))
    }
}

#[wasm_bindgen]
impl Cast {
    pub fn rays(&self) -> usize {
        self.0.rays.len()
    }

    /// The fewest rays of a block. A sum needs all of an origin's.
    pub fn least(&self) -> usize {
        let Job { spec, rays, .. } = &*self.0;
        if spec.is_summed() { (rays.len() / rays.origin_count().max(1)).max(1) } else { 1 }
    }

    /// Appends the answers of at most so many rays, from the `first` on. It gives nothing if fewer must be
    /// tried, since these have too many hits, or would hold the thread for more than `patience` milliseconds.
    #[wasm_bindgen(unchecked_return_type = "Promise<Block | undefined>")]
    pub fn block(
        &self,
        caster: &Caster,
        table: Table,
        first: usize,
        most: usize,
        patience: u32,
    ) -> Result<Promise> {
        let (job, rest) = (Rc::clone(&self.0), self.0.rays.part(first..usize::MAX));
        let rays = rest.part(0..rest.part_len(most.max(self.least())));
        let token = CancelToken::after(Duration::from_millis(patience.into()));
        let can_shrink = rays.len() > self.least();
        let caster = if can_shrink { caster.0.with_cancel_token(token) } else { caster.0.clone() };
        let mut block = Box::pin(async move {
            let block = job.block((&caster, &table), (first, rays), can_shrink);
            let (block, held) = held(block).await;
            Ok(block?.map(|it| it.with("held", held.as_secs_f64() * 1e3).0).into())
        });
        // The CPU ends within this call, so a trap reaches the caller and leaves no promise unsettled.
        match (&mut block).now_or_never() {
            Some(Ok(block)) => Ok(Promise::resolve(&block)),
            Some(Err(error)) => Ok(Promise::reject(&error)),
            None => Ok(future_to_promise(block)),
        }
    }

    /// What has run where.
    #[wasm_bindgen(unchecked_return_type = "Story")]
    pub fn story(&self) -> Result<Object> {
        let run = self.0.run.borrow();
        let report = run.report().map(|it| {
            let report = Fields::default().with("passed", it.passed()).with("rays", it.rays());
            report.with("wrong", it.wrong()).with("text", it.to_string()).0
        });
        let story =
            Fields::default().with("gpuRays", run.gpu_rays()).with("cpuRays", run.cpu_rays());
        let story = story.with("fallback", run.fallback().map(reason)).with("report", report);
        Ok(story.with("doubt", run.report().filter(|it| it.passed()).and_then(doubt_of_report)).0)
    }
}

impl Job {
    async fn block(
        &self,
        (caster, table): (&WebCaster, &Table),
        (first, rays): (usize, WorldRays<'static>),
        can_shrink: bool,
    ) -> std::result::Result<Option<Fields>, JsValue> {
        let (mut spec, runner) = (self.spec, Runner::Web(caster));
        let most_hits = if can_shrink { HITS_IN_A_BLOCK } else { HITS_ON_A_RAY };
        spec.query = spec.query.with_max_total_hits(most_hits);
        let rays = match self.filter.map(|it| vec![it; rays.origin_count()]) {
            Some(filters) => rays.with_filters(filters).map_err(Thrown::from)?,
            None => rays,
        };
        let answers = match self.plane.clone() {
            Some(plane) => plane.run(runner, rays.clone(), (false, spec.verifies), None).await,
            None => spec.cast(&self.world, runner, rays.clone(), None).await,
        };
        let answers = match answers {
            Err(Error::Cancelled { .. } | Error::TooManyHits { .. }) if can_shrink => {
                return Ok(None);
            }
            other => other.map_err(Thrown::from)?,
        };
        self.run.borrow_mut().append(first, answers.run().clone());
        let share = (first + rays.len()).max(1) as f64 / self.rays.len().max(1) as f64;
        table.expect(share, spec.kind.lists_hits);
        table.append(&answers, spec.kind, &rays, &self.include)?;
        Ok(Some(Fields::default().with("rays", rays.len()).with("doubt", answers.doubt())))
    }
}

/// A plain object.
#[derive(Default)]
struct Fields(Object);

impl Fields {
    fn with(self, name: &str, value: impl Into<JsValue>) -> Self {
        let _ = Reflect::set(&self.0, &name.into(), &value.into());
        self
    }
}

/// What a future gives, and for how long it held the thread.
async fn held<T>(future: impl Future<Output = T>) -> (T, Duration) {
    let (mut future, mut time) = (std::pin::pin!(future), Duration::ZERO);
    let timed = poll_fn(|context| {
        let start = Instant::now();
        let progress = future.as_mut().poll(context);
        time += start.elapsed();
        progress
    });
    (timed.await, time)
}
