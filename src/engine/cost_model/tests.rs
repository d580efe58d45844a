use super::*;
use crate::job::{Job, Nearest, Precision, QueryKind, Target};
use crate::{Camera, Plane, Planes, Query, Ray, Rays, Rect, Scene};

fn estimate(target: Target<'_>, rays: Rays<'_>) -> Estimate {
    Estimate::new(&Job { target, rays }, rays.len(), 8)
}

fn picking(width: f32) -> Estimate {
    let mut scene = Scene::new();
    (0..10_000).for_each(|_| drop(scene.add(Rect::new([1.0, 1.0]))));
    let camera = Camera::unity([0.0, 0.0, width, width]).build().unwrap();
    let target = Target::Scene(&scene, Query::new(), Nearest::INFO);
    estimate(target, Rays::pixels(&camera).unwrap())
}

/// Casts a thousand frames that take these seconds on each side. Returns their mean seconds.
fn play(model: &mut CostModel, frame: Estimate, seconds: [f64; 2]) -> f64 {
    let cast = |_| {
        let side = model.choose(&frame, true);
        let taken = seconds[side as usize];
        model.learn(side, [frame].into_iter(), Duration::from_secs_f64(taken).into());
        taken
    };
    (0..1000).map(cast).sum::<f64>() / 1000.0
}

#[test]
fn transfers_and_round_trips_keep_cheap_work_on_the_cpu() {
    let rays = vec![Ray::default(); 4_000_000];
    let ground = Target::Planes(Planes::One(Plane::default()), Precision::Fast);
    let mut model = CostModel::default();
    for cheap in [estimate(ground, (&rays).into()), picking(10.0)] {
        assert!((0..1000).all(|_| model.choose(&cheap, true) == Side::Cpu));
    }
    model.note_warm_up(&picking(1.0));
    assert_eq!(model.choose(&picking(2000.0), true), Side::Gpu);
}

#[test]
fn a_device_is_opened_once_it_would_have_paid_for_itself() {
    let (mut model, frame) = (CostModel::default(), picking(2000.0));
    let first_on_gpu = (0..1000).position(|_| model.choose(&frame, false) == Side::Gpu);
    assert!(matches!(first_on_gpu, Some(5..100)), "{first_on_gpu:?}");
}

#[test]
fn each_kind_of_job_pays_for_its_own_kernel() {
    let (mut model, frame) = (CostModel::default(), picking(2000.0));
    let other = Estimate { kind: None, ..frame };
    let mut wait = |job, is_open| (0..1000).position(|_| model.choose(job, is_open) == Side::Gpu);
    let (with_opening, without) = (wait(&frame, false), wait(&other, true));
    assert!(Some(0) < without && without < with_opening, "{without:?}, {with_opening:?}");
    assert_eq!(wait(&frame, true), Some(0));
}

#[test]
fn an_open_device_that_is_estimated_to_lose_narrowly_is_tried_and_can_win() {
    let (mut model, frame) = (CostModel::default(), Estimate { kind: None, seconds: [0.02, 0.03] });
    play(&mut model, frame, [0.02, 0.005]);
    assert!(play(&mut model, frame, [0.02, 0.005]) < 0.006);
}

#[test]
fn the_faster_side_gets_the_work_whatever_the_estimates_said_and_when_that_changes() {
    let (mut model, frame) = (CostModel::default(), picking(2000.0));
    let cpu = frame.alone(Side::Cpu);
    for gpu in [5.0 * cpu, 0.5 * cpu, 1.5 * cpu, 0.1 * cpu, 20.0 * cpu] {
        play(&mut model, frame, [cpu, gpu]);
        let mean = play(&mut model, frame, [cpu, gpu]);
        assert!(mean < 1.08 * cpu.min(gpu), "{mean} s, of {cpu} and {gpu}");
    }
}

fn timing(seconds: f64, setup: Setup) -> Timing {
    Timing { taken: Duration::from_secs_f64(seconds), setup }
}

#[test]
fn no_number_of_slow_compiles_counts_against_the_gpu_and_nor_do_a_few_uploads() {
    let (mut model, frame) = (CostModel::default(), picking(2000.0));
    let cpu = frame.alone(Side::Cpu);
    play(&mut model, frame, [cpu, 0.5 * cpu]);
    for setup in [[Setup::Compile; 3], [Setup::Compile; 3], [Setup::Allocation; 3]].concat() {
        model.learn(Side::Gpu, [frame].into_iter(), timing(3.0, setup));
        assert_eq!(model.faster(&frame), Side::Gpu);
    }
}

#[test]
fn uploads_that_come_with_every_cast_do_count() {
    let (mut model, frame) = (CostModel::default(), picking(2000.0));
    for _ in 0..4 {
        model.learn(Side::Gpu, [frame].into_iter(), timing(3.0, Setup::Allocation));
    }
    assert_eq!(model.faster(&frame), Side::Cpu);
}

/// The seconds of a long job over the CPU's. `slowness` is the GPU's time over the CPU's, given the
/// share of the job that is done, and the seconds that the GPU has worked.
fn relay(slowness: impl Fn(f64, f64) -> f64) -> f64 {
    let (mut model, mut trials) = (CostModel::default(), Trials::default());
    let whole = picking(20_000.0);
    assert!(model.is_long(&whole) && !model.is_long(&picking(1000.0)));
    let (cpu, mut done, mut spent) = (whole.alone(Side::Cpu), 0.0, [0.0; 2]);
    while done < 1.0 {
        let (side, share) = model.next_leg(&whole, &mut trials);
        let share = share.min(1.0 - done);
        let factor = if side == Side::Gpu { slowness(done, spent[1]) } else { 1.0 };
        let taken = side.overhead() + share * cpu * factor;
        let leg = Estimate { seconds: whole.seconds.map(|it| it * share), ..whole };
        model.learn(side, [leg].into_iter(), timing(taken, Setup::None));
        (done, spent[side as usize]) = (done + share, spent[side as usize] + taken);
    }
    (spent[0] + spent[1]) / cpu
}

#[test]
fn a_long_job_ends_up_on_the_faster_side_whatever_its_first_legs_showed() {
    let steady = [0.1, 0.7, 3.0, 20.0].map(|slowness| relay(|_, _| slowness) / slowness.min(1.0));
    assert!(steady.iter().all(|&loss| loss < 1.1), "{steady:?}");
    let idle_at_first = relay(|_, worked| if worked < 0.05 { 3.0 } else { 0.1 });
    assert!(idle_at_first < 0.2, "{idle_at_first}");
    let good_only_at_sky = relay(|done, _| if done < 0.002 { 0.1 } else { 10.0 });
    assert!(good_only_at_sky < 1.2, "{good_only_at_sky}");
}
