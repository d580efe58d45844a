//! Sizes a device's dispatches by the times of its earlier ones, so that no watchdog fires.
//!
//! Work is counted in steps, which the scene kernel reports. The number of rays aims a dispatch at
//! [`AIM`], if they are like the last ones. Each ray's allowance of steps holds it to [`LIMIT`] even
//! if they are not, as when a picture's sky gives way to a thicket.

use std::collections::VecDeque;
use std::time::Duration;

use web_time::Instant;

use crate::kernel::{MAX_STEPS, Stack, WORKGROUP_SIZE};

const AIM: Duration = Duration::from_millis(50);
/// Windows resets a driver after 2 s, and Metal kills a pass after a few tenths of one.
const LIMIT: Duration = Duration::from_millis(200);
const WORKGROUP: f64 = WORKGROUP_SIZE as f64;
/// The steps a second that let one workgroup have all the steps that it may ever need. A device
/// starts here, which is about a software driver's speed.
const SLOWEST: f64 = WORKGROUP * MAX_STEPS as f64 / LIMIT.as_secs_f64();
const FIRST_STEPS_PER_RAY: f64 = 256.0;
/// However light the last rays were, the next are allowed the steps that most rays need.
const FEWEST_ALLOWED_STEPS: u32 = 256;
const FIRST_HITS_PER_RAY: f64 = 4.0;
/// Plane tests that take as long as one step.
const PLANES_PER_STEP: f64 = 8.0;
/// Submissions overlap, so the device's speed shows only over several.
const REMEMBERED: usize = 8;
/// The submissions that take the full stack after a ray has overflowed the short one. Casting even
/// one ray again costs a round trip, which is more than the short stack saves.
const SUBMISSIONS_AFTER_OVERFLOW: u32 = 256;

/// The rays of one submission's scene queries, in whole workgroups.
#[derive(Clone, Copy, Debug, Default)]
pub struct Load {
    rays: f64,
}

impl Load {
    pub fn add(&mut self, rays: usize) {
        self.rays += rays.next_multiple_of(WORKGROUP_SIZE as usize) as f64;
    }
}

/// What a submission's kernels did: the most of each workgroup's rays, added up.
#[derive(Clone, Copy, Debug, Default)]
pub struct Effort {
    pub steps: u64,
    pub plane_tests: u64,
    /// The rays that overflowed their stack.
    pub overflows: u64,
}

#[derive(Debug)]
pub struct Pace {
    steps_per_second: f64,
    steps_per_ray: f64,
    /// In the last lists that were read.
    pub hits_per_ray: f64,
    /// When each of the last submissions began, and its steps. The newest is first.
    recent: VecDeque<(Instant, f64)>,
    /// The submissions that are yet to take the full stack.
    with_full_stack: u32,
}

impl Default for Pace {
    fn default() -> Self {
        Self {
            steps_per_second: SLOWEST,
            steps_per_ray: FIRST_STEPS_PER_RAY,
            hits_per_ray: FIRST_HITS_PER_RAY,
            recent: VecDeque::new(),
            with_full_stack: 0,
        }
    }
}

impl Pace {
    #[cfg(test)]
    pub fn unhindered() -> Self {
        Self { steps_per_second: 1e15, ..Self::default() }
    }

    /// The rays of a dispatch against a scene with this many planes, if each is to be allowed at
    /// least `steps`.
    pub fn rays(&self, planes: usize, steps: u32) -> usize {
        let usual = self.rays_within(AIM, self.steps_per_ray, planes);
        usual.min(self.rays_within(LIMIT, steps.max(FEWEST_ALLOWED_STEPS).into(), planes))
    }

    fn rays_within(&self, time: Duration, steps_per_ray: f64, planes: usize) -> usize {
        let per_workgroup = WORKGROUP * (steps_per_ray + planes as f64 / PLANES_PER_STEP);
        let workgroups = (self.steps_per_second * time.as_secs_f64() / per_workgroup) as usize;
        workgroups.max(1).saturating_mul(WORKGROUP_SIZE as usize)
    }

    /// The steps that each ray of a submission is allowed.
    pub fn max_steps(&self, load: Load) -> u32 {
        let steps = self.steps_per_second * LIMIT.as_secs_f64() / load.rays.max(WORKGROUP);
        (steps.round() as u32).clamp(FEWEST_ALLOWED_STEPS, MAX_STEPS)
    }

    pub fn stack(&self) -> Stack {
        if self.with_full_stack > 0 { Stack::Full } else { Stack::Short }
    }

    pub fn learn(&mut self, load: Load, effort: Effort, began: Instant, ended: Instant) {
        if load.rays == 0.0 {
            return;
        }
        self.with_full_stack = match effort.overflows {
            0 => self.with_full_stack.saturating_sub(1),
            _ => SUBMISSIONS_AFTER_OVERFLOW,
        };
        let steps = effort.steps as f64 * WORKGROUP;
        let plane_steps = effort.plane_tests as f64 * WORKGROUP / PLANES_PER_STEP;
        self.steps_per_ray = (steps / load.rays).max(1.0);
        self.recent.truncate(REMEMBERED - 1);
        self.recent.push_front((began, steps + plane_steps));

        // The device did at least these steps since the earliest of their submissions began.
        let (mut earliest, mut done, mut shown) = (began, 0.0, SLOWEST);
        for &(began, steps) in &self.recent {
            (earliest, done) = (earliest.min(began), done + steps);
            shown = shown.max(done / (ended - earliest).as_secs_f64().max(1e-6));
        }
        // A short submission is mostly the round trip, so it can show a device fast but not slow.
        if shown > self.steps_per_second || ended - began > AIM {
            self.steps_per_second = shown;
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    /// A device with a clock of its own.
    struct Device {
        pace: Pace,
        now: Instant,
        steps_per_second: f64,
    }

    impl Device {
        fn new(steps_per_second: f64) -> Self {
            Self { pace: Pace::default(), now: Instant::now(), steps_per_second }
        }

        /// The seconds of a dispatch of at most `rays` rays that each want `steps`.
        fn cast(&mut self, rays: usize, steps: u32) -> f64 {
            let mut load = Load::default();
            load.add(rays.min(self.pace.rays(0, 0)));
            let steps = load.rays * f64::from(steps.min(self.pace.max_steps(load)));
            let (began, seconds) = (self.now, 200e-6 + steps / self.steps_per_second);
            self.now += Duration::from_secs_f64(seconds);
            self.pace.learn(
                load,
                Effort { steps: (steps / WORKGROUP) as u64, ..Effort::default() },
                began,
                self.now,
            );
            seconds
        }

        fn dispatches(&mut self, steps: u32) -> [f64; 12] {
            [(); 12].map(|()| self.cast(usize::MAX, steps))
        }
    }

    #[test]
    fn dispatches_settle_at_the_aim_and_stay_within_the_limit_when_rays_turn_heavy() {
        for speed in [2e7, 1.4e9, 1e11] {
            let mut device = Device::new(speed);
            for steps in [64, 3000, 80, MAX_STEPS, 64] {
                let seconds = device.dispatches(steps);
                assert!(seconds.iter().all(|&it| it < 0.21), "{speed}, {steps}: {seconds:?}");
                let one_workgroup = WORKGROUP * f64::from(steps) / speed;
                assert!((seconds[11] - 0.05).abs() < 0.005 + one_workgroup, "{speed}: {seconds:?}");
            }
        }
    }

    #[test]
    fn a_device_that_slows_down_gets_less_but_small_casts_do_not_count_against_it() {
        let mut device = Device::new(1e10);
        device.dispatches(100);
        let rays = device.pace.rays(0, 0);
        (0..100).for_each(|_| _ = device.cast(1, 100));
        assert_eq!(device.pace.rays(0, 0), rays);

        device.steps_per_second /= 5.0;
        assert!((0.045..0.06).contains(&device.dispatches(100)[11]));
    }

    #[test]
    fn ordinary_rays_are_not_cut_short_after_a_stretch_of_sky() {
        let mut device = Device::new(1e9);
        device.dispatches(1);
        let mut load = Load::default();
        load.add(device.pace.rays(0, 0));
        assert_eq!(device.pace.max_steps(load), FEWEST_ALLOWED_STEPS);
    }

    #[test]
    fn the_short_stack_is_tried_again_once_overflows_have_stopped() {
        let (mut device, mut load) = (Device::new(1e9), Load::default());
        load.add(1);
        let overflowed = Effort { overflows: 1, ..Effort::default() };
        device.pace.learn(load, overflowed, device.now, device.now);
        for _ in 0..SUBMISSIONS_AFTER_OVERFLOW {
            assert_eq!(device.pace.stack(), Stack::Full);
            device.cast(1, 1);
        }
        assert_eq!(device.pace.stack(), Stack::Short);
    }

    #[test]
    fn planes_make_a_dispatch_shorter() {
        let pace = Pace::default();
        assert_eq!([0, 2048, 1 << 20].map(|planes| pace.rays(planes, 0)), [2048, 1024, 64]);
    }
}
