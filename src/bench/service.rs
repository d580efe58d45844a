//! The `service` workload: many tasks, each sending small requests one after another.

use std::cell::{Cell, RefCell};
use std::iter;
use std::time::Duration;

use fastrand::Rng;
use futures::stream::FuturesUnordered;
use futures::{TryFutureExt, TryStreamExt, future};
use web_time::Instant;

use super::random::{self, between, scattered_ray, unit};
use super::rounds::{self, Entrant, Lap, Trial};
use super::row::Findings;
use super::{Bench, Latencies, Path, Row};
use crate::caster::Caster;
use crate::engine::{Backend, Cast, Check, Checker};
use crate::error::{Error, Result};
use crate::geometry::{Plane, Planes, Ray};
use crate::job::{PlaneTarget, Precision, TypedTarget};
use crate::service::Service;
use crate::verify;

const TASKS: usize = 64;
const REQUEST_RAYS: usize = 100;

#[derive(Clone, Copy)]
pub(super) struct Sizes {
    pub requests: usize,
    pub unbatched_requests: usize,
    pub lone_requests: usize,
    pub huge_rays: usize,
}

impl Sizes {
    const FULL: Self = Self {
        requests: 10_000,
        unbatched_requests: 10_000,
        lone_requests: 2000,
        huge_rays: 50_000_000,
    };
    const QUICK: Self =
        Self { unbatched_requests: 2000, lone_requests: 500, huge_rays: 10_000_000, ..Self::FULL };
}

/// What [`Bench::service`] measured.
#[derive(Clone, Debug)]
pub struct ServiceTimes {
    rows: Vec<Row>,
    lone: Latencies,
    lone_direct: Latencies,
    beside_huge: Latencies,
    huge_rays: usize,
    huge_seconds: f64,
}

impl ServiceTimes {
    /// The rows of [`Path::Batched`] and [`Path::Unbatched`], with their [`Row::latencies`].
    pub fn rows(&self) -> &[Row] {
        &self.rows
    }

    /// Requests sent one at a time to an otherwise idle service.
    pub fn lone(&self) -> &Latencies {
        &self.lone
    }

    /// The same requests through a [`Caster`]. The difference is what the service adds.
    pub fn lone_direct(&self) -> &Latencies {
        &self.lone_direct
    }

    /// The 64 tasks' requests while one of [`ServiceTimes::huge_rays`] runs.
    pub fn beside_huge(&self) -> &Latencies {
        &self.beside_huge
    }

    /// 50 million, or 10 million in a [quick](Bench::quick) run.
    pub fn huge_rays(&self) -> usize {
        self.huge_rays
    }

    /// How long the huge request took, among the small ones.
    pub fn huge_seconds(&self) -> f64 {
        self.huge_seconds
    }
}

impl Bench {
    /// `service`: 10,000 requests of 100 rays, each with its own plane, from 64 tasks on one
    /// thread, on [`Backend::Gpu`]. Unless it is quick, the run takes 1.5 GB of memory.
    ///
    /// # Errors
    /// [`Error::NoAdapter`], and [`Error::DeviceFailed`] if any work fell back to the CPU or a
    /// result that no row covers is wrong.
    pub fn service(&self) -> Result<ServiceTimes> {
        self.service_of(if self.effort.longest_run.is_some() { Sizes::QUICK } else { Sizes::FULL })
    }

    pub(super) fn service_of(&self, sizes: Sizes) -> Result<ServiceTimes> {
        self.adapter()?;
        let inputs = Inputs::new(sizes.requests);
        let builder = Service::builder().backend(Backend::Gpu);
        let (service, one_by_one) = (builder.clone().build()?, builder.batch_rays(1).build()?);

        let ways = [
            (Path::Batched, Load::new(&service, &inputs, sizes.requests)),
            (Path::Unbatched, Load::new(&one_by_one, &inputs, sizes.unbatched_requests)),
        ];
        let entrants = ways
            .iter()
            .map(|(path, load)| Entrant::new(*path, load.requests() * REQUEST_RAYS, load));
        let mut rows = rounds::run(entrants.collect(), &self.effort, &Checker::new(Check::Full))?;
        for (row, (_, load)) in rows.iter_mut().zip(&ways) {
            row.latencies = Some(Latencies::new(load.latencies.take()));
        }

        let [lone, lone_direct] = lone_requests(&service, &inputs, sizes.lone_requests)?;
        let (beside_huge, huge) = beside_huge(&service, &inputs, sizes.huge_rays)?;
        let (huge_rays, huge_seconds) = (sizes.huge_rays, huge.as_secs_f64());
        Ok(ServiceTimes { rows, lone, lone_direct, beside_huge, huge_rays, huge_seconds })
    }
}

struct Inputs {
    rays: Vec<Ray>,
    /// One for each request.
    planes: Vec<Plane>,
}

impl Inputs {
    fn new(requests: usize) -> Self {
        let plane =
            |random: &mut Rng| Plane::from_raw(unit(random), between(random, -100.0, 100.0));
        let rays = random::list(1, requests * REQUEST_RAYS, scattered_ray);
        Self { rays, planes: random::list(2, requests, plane) }
    }

    fn request(&self, index: usize) -> (&Plane, &[Ray]) {
        (&self.planes[index], &self.rays[index * REQUEST_RAYS..][..REQUEST_RAYS])
    }
}

/// The first requests of the inputs, and what sending them gave.
struct Load<'a> {
    service: &'a Service,
    inputs: &'a Inputs,
    enter: RefCell<Vec<f32>>,
    latencies: RefCell<Vec<Duration>>,
}

impl<'a> Load<'a> {
    fn new(service: &'a Service, inputs: &'a Inputs, requests: usize) -> Self {
        let enter = vec![f32::NAN; requests * REQUEST_RAYS].into();
        Self { service, inputs, enter, latencies: Vec::with_capacity(requests).into() }
    }

    /// Has each task send the request that `next` names, until it names none.
    async fn send(&self, next: impl Fn() -> Option<usize>) -> Result<()> {
        let task = async || {
            while let Some(index) = next() {
                let ((plane, rays), start) = (self.inputs.request(index), Instant::now());
                let enter = on_gpu(self.service.cast_plane(plane, rays).await?)?;
                self.latencies.borrow_mut().push(start.elapsed());
                self.enter.borrow_mut()[index * REQUEST_RAYS..][..REQUEST_RAYS]
                    .copy_from_slice(&enter);
            }
            Ok(())
        };
        (0..TASKS).map(|_| task()).collect::<FuturesUnordered<_>>().try_collect().await
    }

    fn findings(&self, requests: usize, checker: &Checker) -> Findings {
        let for_each_ray = |&plane| iter::repeat_n(plane, REQUEST_RAYS);
        let planes: Vec<_> = self.inputs.planes[..requests].iter().flat_map(for_each_ray).collect();
        let target = PlaneTarget { planes: Planes::PerRay(&planes), precision: Precision::Fast };
        let rays = self.inputs.rays[..planes.len()].into();
        let enter = &mut self.enter.borrow_mut()[..planes.len()];
        Findings::of(&*target.batch(rays, enter), checker, 0)
    }

    fn requests(&self) -> usize {
        self.enter.borrow().len() / REQUEST_RAYS
    }
}

impl Trial for &Load<'_> {
    fn run(&mut self) -> Result<Lap> {
        let indices = RefCell::new(0..self.requests());
        Lap::of(|| pollster::block_on(self.send(|| indices.borrow_mut().next())))
    }

    fn erase(&mut self) -> Result<()> {
        self.enter.borrow_mut().fill(f32::NAN);
        self.latencies.borrow_mut().clear();
        Ok(())
    }

    fn check(&mut self, checker: &Checker) -> Result<Findings> {
        Ok(self.findings(self.requests(), checker))
    }
}

/// Through the service and through a `Caster`, by turns.
fn lone_requests(service: &Service, inputs: &Inputs, count: usize) -> Result<[Latencies; 2]> {
    let caster = Caster::builder().backend(Backend::Gpu).build()?;
    let mut times = [Vec::new(), Vec::new()];
    for (plane, rays) in (0..=count).map(|index| inputs.request(index % inputs.planes.len())) {
        for (way, times) in times.iter_mut().enumerate() {
            let start = Instant::now();
            let enter = match way {
                0 => service.cast_plane(plane, rays).wait(),
                _ => caster.cast_plane(plane, rays),
            };
            times.push(start.elapsed());
            require(verify::plane(plane, rays, &on_gpu(enter?)?).passed())?;
        }
    }
    // The first of each compiles a pipeline.
    Ok(times.map(|times| Latencies::new(times[1..].to_vec())))
}

/// The small requests' latencies, and the huge one's.
fn beside_huge(service: &Service, inputs: &Inputs, len: usize) -> Result<(Latencies, Duration)> {
    let load = Load::new(service, inputs, inputs.planes.len());
    let (plane, mut rays) = (inputs.planes[0], Vec::with_capacity(len));
    rays.extend(inputs.rays.iter().cycle().take(len));

    let (start, taken, sent) = (Instant::now(), Cell::new(None), Cell::new(0));
    let huge = service.cast_plane(plane, rays).inspect_ok(|_| taken.set(Some(start.elapsed())));
    let next = || taken.get().is_none().then(|| sent.replace(sent.get() + 1) % load.requests());
    let ((), enter) = pollster::block_on(future::try_join(load.send(next), huge))?;

    let small = load.findings(sent.get().min(load.requests()), &Checker::new(Check::Full));
    let is_right =
        |enter: &[f32]| verify::plane(&plane, &inputs.rays[..enter.len()], enter).passed();
    require(small.passed() && on_gpu(enter)?.chunks(inputs.rays.len()).all(is_right))?;
    Ok((Latencies::new(load.latencies.take()), taken.get().unwrap_or_default()))
}

/// The service hides a device's failure, but a time that the CPU earned must not be reported.
fn on_gpu(enter: Cast<Vec<f32>>) -> Result<Vec<f32>> {
    match enter.run().fallback() {
        Some(fallback) => {
            Err(Error::DeviceFailed { detail: format!("work fell back ({fallback})") })
        }
        None => Ok(enter.into_inner()),
    }
}

fn require(results_are_right: bool) -> Result<()> {
    let wrong = || Error::DeviceFailed { detail: "it gave a wrong result".to_owned() };
    results_are_right.then_some(()).ok_or_else(wrong)
}
