//! A survey of a warehouse floor: bulk hit tests, with glam's types.

use glam::{Quat, Vec2, Vec3, vec2, vec3};
use planecast::bench::{Bench, Path, Work};
use planecast::{
    Camera, Caster, Check, Error, Hit, Mesh, Plane, Precision, Query, Ray, Rays, Rect, Scene,
    Shape, Sort, Transform, verify,
};

use crate::{Outcome, backends};

const FLOOR: u32 = 1;
const STOCK: u32 = 2;

/// A ray straight down on each square decimetre of a floor 10 m square.
fn scan() -> Vec<Ray> {
    let spot = |i: u32| vec3((i % 100) as f32 + 0.5, 50.0, (i / 100) as f32 + 0.5) / 10.0;
    (0..10_000).map(|i| Ray::new(spot(i), Vec3::NEG_Y)).collect()
}

#[test]
fn heights_over_a_plane() -> Outcome {
    let (floor, rays) = (Plane::from_normal_and_point(Vec3::Y, vec3(0.0, 1.0, 0.0)), scan());
    for backend in backends() {
        let caster = Caster::builder().backend(backend).precision(Precision::Exact).build()?;
        let enter = caster.cast_plane(&floor, &rays)?;
        assert!(enter.iter().all(|&t| t == 4.0));
        assert!(verify::plane_exact(&floor, &rays, &enter).passed());
        assert_eq!(enter.run().cpu_rays() + enter.run().gpu_rays(), rays.len());

        let points = caster.cast_plane_points(&floor, &rays[..1])?.into_inner();
        assert_eq!(points[0].map(Vec3::from), Some(vec3(0.05, 1.0, 0.05)));
        let mismatch = caster.cast_plane(&[floor; 2], &rays);
        assert!(matches!(mismatch, Err(Error::LengthMismatch { found: 2, .. })));
    }
    let report = verify::plane(&floor, &rays[..2], &[4.0, -4.0]);
    assert_eq!((report.agreed(), report.wrong(), report.first_wrong()[0].index()), (1, 1, 1));

    let rows = Bench::new().with_rounds(1).measure(&Work::plane(&floor, &rays), &[Path::Cpu])?;
    assert!(rows[0].passed() && rows[0].rays_per_second() > 0.0);
    Ok(())
}

#[test]
fn what_covers_the_floor() -> Outcome {
    let lid =
        Mesh::new([Vec3::ZERO, Vec3::Z, vec3(1.0, 0.0, 1.0), Vec3::X], [[0, 1, 2], [0, 2, 3]])?;
    let face_up = Quat::from_rotation_x(std::f32::consts::FRAC_PI_2);
    let shelf = Rect::new(vec2(4.0, 2.0))
        .with_pivot(Vec2::ZERO)
        .with_transform(Transform::at(vec3(0.0, 3.0, 0.0)).with_rotation(face_up));

    for backend in backends() {
        let mut scene = Scene::new();
        let floor = scene.add(Shape::from(Plane::from_raw(Vec3::Y, 0.0)).with_layers(FLOOR))?;
        let shelf = scene.add(Shape::from(shelf).with_layers(STOCK))?;
        let pallet = scene.add(lid.placed(Transform::at(Vec3::Y)).with_layers(STOCK))?;

        let (caster, rays) =
            (Caster::builder().backend(backend).check(Check::Full).build()?, scan());
        let everything = Query::new();
        let lists = caster.all(&scene, &everything, &rays)?;
        let shapes: Vec<_> = lists[0].iter().filter_map(Hit::shape).collect();
        assert_eq!(shapes, [shelf, pallet, floor]);
        assert_eq!(scene.normal(&lists[0][1]).map(Vec3::from), Some(Vec3::Y));
        assert!(lists.run().report().is_some_and(|report| report.passed()));
        let mut by_depth = [0; 4];
        for hits in &lists {
            by_depth[hits.len()] += 1;
        }
        assert_eq!(by_depth, [0, 9200, 700, 100]);

        scene.set_transform(
            pallet,
            Transform::at(vec3(6.0, 1.0, 6.0)).with_scale(Vec3::splat(2.0)),
        )?;
        let covered = caster.any(&scene, &everything.with_mask(STOCK), &rays)?;
        assert_eq!(covered.iter().filter(|&&covered| covered).count(), 800 + 400);

        scene.remove(shelf)?;
        let mut hits = vec![Hit::MISS; rays.len()];
        caster.nearest_into(&scene, &everything.with_t_max(4.5), &rays, &mut hits)?;
        assert_eq!(hits.iter().filter(|hit| hit.shape() == Some(pallet)).count(), 400);
        assert!(verify::nearest(&scene, &everything.with_t_max(4.5), &rays, &hits).passed());
    }
    Ok(())
}

#[test]
fn touches_on_the_operators_screen() -> Outcome {
    let orders = planecast::draw_orders(&[(0, 7), (1, 0)]);
    let mut screen = Scene::new();
    let list = Rect::new([200.0, 100.0]).with_transform(Transform::at([0.0, 0.0, 5.0]));
    let window = screen.add(Shape::from(list).with_order(orders[0]))?;
    let row = Rect::new([400.0, 20.0]).with_transform(Transform::at([0.0, 0.0, 6.0]));
    let row = screen.add(Shape::from(row).with_order(orders[1]).with_clip(window))?;

    let camera = Camera::unity([0.0, 0.0, 640.0, 480.0]).orthographic_size(240.0).build()?;
    let touches = [vec2(330.0, 245.0), vec2(330.0, 270.0), vec2(470.0, 245.0)];
    let topmost = Query::new().with_sort(Sort::Draw);
    assert!(list.contains(&camera.ray(touches[0])));
    for backend in backends() {
        let caster = Caster::builder().backend(backend).build()?;
        let hits = caster.nearest(
            &screen,
            &topmost,
            Rays::points(&camera, bytemuck::cast_slice(&touches)),
        )?;
        assert_eq!(
            hits.iter().map(Hit::shape).collect::<Vec<_>>(),
            [Some(row), Some(window), None]
        );
        assert!(Vec2::from(hits[0].uv()).abs_diff_eq(vec2(10.0, 5.0), 1e-3));

        let pixels = caster.any(&screen, &topmost, Rays::pixels(&camera)?)?;
        assert_eq!(pixels.into_iter().filter(|&hit| hit).count(), 200 * 100);
    }
    Ok(())
}
