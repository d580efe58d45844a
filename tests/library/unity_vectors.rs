//! Unity's arithmetic, bit for bit. Each line of the data is one operation; floats are strings.

use planecast::{Camera, Plane, Precision, Ray, Rect, Transform, vector};
use serde_json::{Value, json};

fn cases() -> Vec<Value> {
    include_str!("../data/unity.jsonl")
        .lines()
        .map(|line| serde_json::from_str(line).unwrap())
        .collect()
}

fn float(value: &Value) -> f32 {
    value.as_str().unwrap().parse().unwrap()
}

fn floats<const N: usize>(value: &Value) -> [f32; N] {
    std::array::from_fn(|i| float(&value[i]))
}

/// Text that differs whenever the bits do, except between NaNs.
fn text(value: f32) -> Value {
    format!("{value:?}").into()
}

fn texts(values: [f32; 3]) -> Value {
    values.into_iter().map(text).collect()
}

fn respell(value: &Value) -> Value {
    match value {
        Value::String(_) => text(float(value)),
        Value::Array(items) => items.iter().map(respell).collect(),
        other => other.clone(),
    }
}

fn ray_of(case: &Value) -> Ray {
    Ray::new(floats(&case["origin"]), floats(&case["direction"]))
}

fn plane_of(case: &Value) -> Plane {
    Plane::from_raw(floats(&case["normal"]), float(&case["distance"]))
}

fn evaluate(case: &Value) -> Value {
    let v = |key: &str| floats::<3>(&case[key]);
    let f = |key: &str| float(&case[key]);
    let plane =
        |plane: Plane| json!({"normal": texts(plane.normal()), "distance": text(plane.distance())});
    let edited = |mut start: Plane, edit: &dyn Fn(&mut Plane)| {
        edit(&mut start);
        plane(start)
    };
    let ray = |edit: &dyn Fn(&mut Ray)| {
        let mut ray = ray_of(case);
        edit(&mut ray);
        json!({"origin": texts(ray.origin()), "direction": texts(ray.direction())})
    };
    let world_point = |ray: Ray| {
        let place = Transform::at(v("position")).with_rotation(floats(&case["rotation"]));
        let point = Rect::new([1.0, 1.0]).with_transform(place).world_point(&ray);
        json!({"hit": point.is_some(), "world": texts(point.unwrap_or_default())})
    };
    match case["op"].as_str().unwrap() {
        "vec_normalize" => {
            json!({"magnitude": text(vector::magnitude(v("v"))), "v": texts(vector::normalize(v("v")))})
        }
        "vec_dot" => json!({"value": text(vector::dot(v("a"), v("b")))}),
        "vec_cross" => json!({"v": texts(vector::cross(v("a"), v("b")))}),
        "vec_angle" => json!({"degrees": text(vector::angle(v("a"), v("b")))}),
        "approximately" => json!({"value": vector::approximately(f("a"), f("b"))}),
        "quat_rotate" => json!({"v": texts(vector::rotate(floats(&case["rotation"]), v("v")))}),
        "ray_new" => ray(&|_| {}),
        "ray_set_origin" => ray(&|ray| ray.set_origin(v("value"))),
        "ray_set_direction" => ray(&|ray| ray.set_direction(v("value"))),
        "ray_get_point" => json!({"point": texts(ray_of(case).point_at(f("t")))}),
        "plane_from_normal_point" => plane(Plane::from_normal_and_point(v("normal"), v("point"))),
        "plane_from_normal_distance" => {
            plane(Plane::from_normal_and_distance(v("normal"), f("distance")))
        }
        "plane_from_points" => plane(Plane::from_points(v("a"), v("b"), v("c"))),
        "plane_set_3_points" => edited(Plane::default(), &|p| p.set_points(v("a"), v("b"), v("c"))),
        "plane_set_normal_and_position" => {
            edited(Plane::default(), &|p| p.set_normal_and_point(v("normal"), v("point")))
        }
        "plane_set_normal" => edited(plane_of(case), &|p| p.set_normal(v("value"))),
        "plane_set_distance" => edited(plane_of(case), &|p| p.set_distance(f("value"))),
        "plane_flip" => edited(plane_of(case), &Plane::flip),
        "plane_flipped" => plane(plane_of(case).flipped()),
        "plane_translate" => edited(plane_of(case), &|p| p.translate(v("translation"))),
        "plane_translate_static" => plane(plane_of(case).translated(v("translation"))),
        "plane_closest_point" => json!({"point": texts(plane_of(case).closest_point(v("point")))}),
        "plane_distance_to_point" => {
            json!({"value": text(plane_of(case).distance_to_point(v("point")))})
        }
        "plane_get_side" => json!({"value": plane_of(case).is_on_positive_side(v("point"))}),
        "plane_same_side" => json!({"value": plane_of(case).same_side(v("a"), v("b"))}),
        "plane_raycast" => {
            let (plane, ray) = (plane_of(case), ray_of(case));
            json!({
                "direction": texts(ray.direction()),
                "vdot": text(vector::dot(ray.direction(), plane.normal())),
                "hit": plane.raycast(&ray).is_some(),
                "enter": text(plane.enter(&ray)),
                "point": texts(ray.point_at(plane.enter(&ray))),
            })
        }
        "rect_world_point_no_camera" => world_point(Camera::overlay().ray(floats(&case["screen"]))),
        "rect_world_point_from_ray" => world_point(ray_of(case)),
        other => panic!("unknown operation {other}"),
    }
}

#[test]
fn every_scalar_operation_gives_unitys_bits() {
    let cases = cases();
    assert_eq!(cases.len(), 600);
    for case in &cases {
        let found = evaluate(case);
        for (key, expected) in case["expected"].as_object().unwrap() {
            // The angle rests on the platform's acos, which may differ by 2 ulps.
            let close_angle = key == "degrees"
                && float(expected).to_bits().abs_diff(float(&found[key]).to_bits()) <= 2;
            if !close_angle && !key.ends_with("_2021_1") {
                assert_eq!(found[key], respell(expected), "{key} of {case}");
            }
        }
    }
}

#[test]
fn every_backend_gives_unitys_bits_in_exact_precision() {
    let mut cases = cases();
    cases.retain(|case| case["op"] == "plane_raycast");
    let (planes, rays): (Vec<Plane>, Vec<Ray>) =
        cases.iter().map(|case| (plane_of(case), ray_of(case))).unzip();
    for super::Unaided(caster) in super::casters(Precision::Exact) {
        let batch = caster.cast_plane(&planes, &rays).unwrap();
        assert_eq!(batch.run().gpu_rays() > 0, caster.adapter().is_some());
        for (index, case) in cases.iter().enumerate() {
            let expected = &case["expected"];
            let alone = caster.cast_plane(&planes[index], &[rays[index]]).unwrap();
            assert_eq!(
                [text(batch[index]), text(alone[0])],
                [0; 2].map(|_| respell(&expected["enter"])),
                "{case}"
            );
            assert_eq!(
                (batch[index] > 0.0).then(|| texts(rays[index].point_at(batch[index]))),
                (expected["hit"] == true).then(|| respell(&expected["point"])),
                "{case}"
            );
        }
    }
}

#[test]
fn translate_keeps_unitys_sign_and_move_by_does_not() {
    let ground = Plane::from_raw([0.0, 1.0, 0.0], 0.0);
    let (mut translated, mut moved) = (ground, ground);
    translated.translate([0.0, 5.0, 0.0]);
    moved.move_by([0.0, 5.0, 0.0]);
    assert_eq!(translated.closest_point([0.0; 3]), [0.0, -5.0, 0.0]);
    assert_eq!(moved.closest_point([0.0; 3]), [0.0, 5.0, 0.0]);
}
