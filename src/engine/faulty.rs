//! Real devices that a test can watch, lose, and have give wrong results.

use std::fmt;
use std::sync::atomic::{AtomicBool, Ordering::SeqCst};
use std::sync::{Arc, Mutex, Weak};

use super::{Check, Device, Opener, Order, Submission};
use crate::adapter::{Adapter, Wanted};
use crate::error::Result;
use crate::geometry::Ray;
use crate::gpu::Gpu;
use crate::job::{Batch, Job, Setups, Target};

/// It is told how many submissions are in flight, and how many jobs the oldest has.
type Watcher = Box<dyn FnMut(&Faults, usize, usize) + Send>;

/// Controls every device that it opens. Clones share that control.
#[derive(Clone, Default)]
pub struct Faults(Arc<State>);

#[derive(Default)]
struct State {
    newest: Mutex<Weak<Gpu>>,
    spoils_next_cast: AtomicBool,
    /// Each submission in flight holds a clone.
    in_flight: Arc<()>,
    watcher: Mutex<Option<Watcher>>,
}

impl Faults {
    pub fn lose_device(&self) {
        self.0.newest.lock().unwrap().upgrade().iter().for_each(|gpu| gpu.destroy());
    }

    /// Negates the later half of the results of the next job against planes.
    pub fn spoil_a_cast(&self) {
        self.0.spoils_next_cast.store(true, SeqCst);
    }

    pub fn before_each_landing(&self, watcher: impl FnMut(&Self, usize, usize) + Send + 'static) {
        *self.0.watcher.lock().unwrap() = Some(Box::new(watcher));
    }

    /// The job's rays with the later half turned round, if it is the one to spoil.
    fn spoilt_rays(&self, job: &Job<'_>) -> Option<Vec<Ray>> {
        let can_be_spoilt = matches!(job.target, Target::Planes(..)) && !job.rays.is_empty();
        (can_be_spoilt && self.0.spoils_next_cast.swap(false, SeqCst)).then(|| {
            let mut rays: Vec<Ray> = job.rays.iter().collect();
            for ray in &mut rays[job.rays.len() / 2..] {
                *ray = Ray::from_raw(ray.origin(), ray.direction().map(|it| -it));
            }
            rays
        })
    }
}

impl fmt::Debug for Faults {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str("Faults")
    }
}

impl Opener for Faults {
    fn open(&self) -> Result<Arc<dyn Device>> {
        let gpu = Arc::new(Gpu::open(&Wanted::Any)?);
        *self.0.newest.lock().unwrap() = Arc::downgrade(&gpu);
        Ok(Arc::new(FaultyDevice { gpu, faults: self.clone() }))
    }
}

#[derive(Debug)]
struct FaultyDevice {
    gpu: Arc<dyn Device>,
    faults: Faults,
}

impl Device for FaultyDevice {
    fn adapter(&self) -> &Adapter {
        self.gpu.adapter()
    }

    fn setups(&self) -> Setups {
        self.gpu.setups()
    }

    fn check_fits(&self, job: &Job<'_>) -> Result<()> {
        self.gpu.check_fits(job)
    }

    fn run(&self, batch: &mut dyn Batch) -> Result<usize> {
        let Some(rays) = self.faults.spoilt_rays(&batch.job()) else { return self.gpu.run(batch) };
        let spoilt = Job { rays: (&rays).into(), ..batch.job() };
        let submission = Arc::clone(&self.gpu).start(&[spoilt])?;
        // Landing asks a plane batch only for its length, and the real planes are lent out.
        let job = Job {
            target: Target::Planes((&[][..]).into(), Default::default()),
            rays: (&rays).into(),
        };
        let order = Order::new(batch.slice(0..rays.len()), Check::Off);
        submission.land(&mut [(job, &mut [order])]).map(|()| 0)
    }

    fn how_many_fit(&self, jobs: &[Job<'_>]) -> usize {
        self.gpu.how_many_fit(jobs)
    }

    fn start(self: Arc<Self>, jobs: &[Job<'_>]) -> Result<Box<dyn Submission>> {
        let spoilt: Vec<_> = jobs.iter().map(|job| self.faults.spoilt_rays(job)).collect();
        let jobs: Vec<Job<'_>> = (jobs.iter().zip(&spoilt))
            .map(|(&job, rays)| Job { rays: rays.as_ref().map_or(job.rays, Into::into), ..job })
            .collect();
        let submission = Arc::clone(&self.gpu).start(&jobs)?;
        let (faults, in_flight) = (self.faults.clone(), Arc::clone(&self.faults.0.in_flight));
        Ok(Box::new(Watched { submission, faults, in_flight }))
    }
}

struct Watched {
    submission: Box<dyn Submission>,
    faults: Faults,
    in_flight: Arc<()>,
}

impl Submission for Watched {
    fn land(self: Box<Self>, jobs: &mut [(Job<'_>, &mut [Order<'_>])]) -> Result<()> {
        if let Some(watcher) = &mut *self.faults.0.watcher.lock().unwrap() {
            watcher(&self.faults, Arc::strong_count(&self.in_flight) - 1, jobs.len());
        }
        self.submission.land(jobs)
    }
}
