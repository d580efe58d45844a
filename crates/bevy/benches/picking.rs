//! Times picks beside Bevy's `MeshRayCast`, and the mirror's share of a frame.

#[path = "../tests/headless/stage.rs"]
mod stage;

use std::hint::black_box;
use std::time::{Duration, Instant};

use bevy_app::PostUpdate;
use bevy_camera::visibility::{InheritedVisibility, VisibilitySystems};
use bevy_ecs::prelude::*;
use bevy_ecs::schedule::SingleThreadedExecutor;
use bevy_ecs::system::SystemState;
use bevy_math::{Dir3, Quat, Vec2, Vec3};
use bevy_mesh::{Mesh3d, Meshable};
use bevy_picking::mesh_picking::ray_cast::{MeshRayCast, MeshRayCastSettings};
use bevy_planecast::{MeshCaster, PlanecastPickingPlugin, PlanecastSystems, RayQuery};
use bevy_shape::{Ray3d, Sphere};
use bevy_transform::components::{GlobalTransform, Transform};
use fastrand::Rng;
use stage::{EYE, Stage};

const ROUNDS: usize = 9;
const RAYS: usize = 200;

type Pick = Option<(Entity, f32)>;

fn main() {
    println!(
        "| Pick | Bevy, µs | planecast, µs | Ratio | Hits | Bevy differs |\n|---|--:|--:|--:|--:|--:|"
    );
    let mut stage = Stage::new(PlanecastPickingPlugin);
    stage.spawn(Sphere::new(3.5).mesh().uv(1000, 501), ());
    picks("One mesh of a million triangles", &mut stage);
    picks("10,000 entities of 320 triangles", &mut crowd());

    println!("\n| The mirror's frame, with 10,000 entities | µs |\n|---|--:|");
    frames();
}

fn crowd() -> Stage {
    let (mut stage, mut random) = (Stage::new(PlanecastPickingPlugin), Rng::with_seed(1));
    let ball = stage.add(Sphere::new(0.06).mesh().ico(3).unwrap());
    for _ in 0..10_000 {
        let place = Vec3::from([(); 3].map(|()| 6.0 * random.f32() - 3.0));
        stage.world().spawn((Mesh3d(ball.clone()), Transform::from_translation(place)));
    }
    stage
}

fn picks(name: &str, stage: &mut Stage) {
    stage.app.update();
    let (world, mut random) = (stage.world(), Rng::with_seed(2));
    let mut bevys = SystemState::<MeshRayCast>::new(world);
    let mut ours = SystemState::<MeshCaster>::new(world);
    let (settings, query) = (MeshRayCastSettings::default(), RayQuery::new().with_cull_back(true));
    let (mut times, mut hits, mut differences) = ([Vec::new(), Vec::new()], 0, 0);
    // Each round has rays of its own, and the first only warms up.
    for _ in 0..=ROUNDS {
        let aim = |_| (Vec2::new(random.f32(), random.f32()) * 5.0 - 2.5).extend(0.0) - EYE;
        let rays: Vec<Ray3d> =
            (0..RAYS).map(aim).map(|it| Ray3d::new(EYE, Dir3::new(it).unwrap())).collect();

        let mut caster = bevys.get_mut(world).unwrap();
        let expected = time(&rays, &mut times[0], |ray| {
            caster.cast_ray(ray, &settings).first().map(|(entity, hit)| (*entity, hit.distance))
        });
        let mut caster = ours.get_mut(world).unwrap();
        let found = time(&rays, &mut times[1], |ray| {
            let hit = black_box(caster.cast_ray(ray, &query, |_| true).unwrap());
            hit.map(|hit| (hit.entity, hit.distance))
        });
        hits += found.iter().flatten().count();
        differences += found.into_iter().zip(expected).filter(|&(a, b)| !agree(a, b)).count();
    }
    let rays = RAYS * (ROUNDS + 1);
    assert!(
        differences * 100 < rays,
        "the two do not answer alike: {differences} of {rays} differ"
    );
    let [bevys, ours] = times.map(|it| median(it) / RAYS as f64);
    println!(
        "| {name} | {bevys:.0} | {ours:.2} | {:.0} | {hits} of {rays} | {differences} |",
        bevys / ours
    );
}

fn time(rays: &[Ray3d], times: &mut Vec<Duration>, pick: impl FnMut(Ray3d) -> Pick) -> Vec<Pick> {
    let start = Instant::now();
    let picks = rays.iter().copied().map(pick).collect();
    times.push(start.elapsed());
    picks
}

fn agree(a: Pick, b: Pick) -> bool {
    a.zip(b).map_or(a == b, |(a, b)| a.0 == b.0 && (a.1 - b.1).abs() < 1e-3)
}

/// In microseconds, and without the first.
fn median(mut times: Vec<Duration>) -> f64 {
    times.remove(0);
    times.sort();
    times[times.len() / 2].as_secs_f64() * 1e6
}

#[derive(Resource, Default)]
struct Stopwatch(Vec<Instant>);

fn click(mut stopwatch: ResMut<Stopwatch>) {
    stopwatch.0.push(Instant::now());
}

type Edited = Or<(Changed<GlobalTransform>, Changed<InheritedVisibility>, Changed<Mesh3d>)>;

/// The least that any mirror must do.
fn bare_filters(edited: Query<Entity, (With<Mesh3d>, Edited)>) {
    black_box(edited.iter().count());
}

fn pick_once(mut caster: MeshCaster) {
    black_box(caster.cast_ray(Ray3d::new(EYE, Dir3::NEG_Z), &RayQuery::new(), |_| true).unwrap());
}

fn frames() {
    let mut stage = crowd();
    let before = (click, bare_filters, click)
        .chain()
        .after(VisibilitySystems::MarkNewlyHiddenEntitiesInvisible);
    let after = (click, pick_once, click).chain();
    stage.app.init_resource::<Stopwatch>();
    stage.app.edit_schedule(PostUpdate, |it| _ = it.set_executor(SingleThreadedExecutor::new()));
    stage
        .app
        .add_systems(PostUpdate, (before.before(PlanecastSystems), after.after(PlanecastSystems)));

    for moved in [0, 100, 10_000] {
        let mut laps = [Vec::new(), Vec::new(), Vec::new()];
        for _ in 0..=100 {
            let world = stage.world();
            let mut balls = world.query_filtered::<&mut Transform, With<Mesh3d>>();
            for mut ball in balls.iter_mut(world).take(moved) {
                ball.rotate_around(Vec3::ZERO, Quat::from_rotation_y(0.01));
            }
            stage.app.update();
            let clicks = std::mem::take(&mut stage.world().resource_mut::<Stopwatch>().0);
            laps.iter_mut().zip(clicks.windows(2)).for_each(|(laps, it)| laps.push(it[1] - it[0]));
        }
        let [filters, mirror, pick] = laps.map(median);
        if moved == 0 {
            println!(
                "| Bevy's change filters alone | {filters:.0} |\n| Nothing changes | {mirror:.0} |"
            );
        } else {
            println!("| {moved} move, with the refit at the next pick | {:.0} |", mirror + pick);
        }
    }
}
