use proptest::proptest;
use serde_json::{Value, json};

use crate::io::testing::{damaged, in_memory, seeded};
use crate::io::{Error, ErrorKind, Reader};
use crate::{Backend, Caster, ShapeId, World, WorldRays, ask};

fn world_of(shapes: Value) -> World {
    let text = json!({"shapes": shapes}).to_string();
    Reader::new().world(in_memory("a.json", text.as_bytes())).unwrap().into_world()
}

fn edited(world: &World, edit: Value) -> Result<World, Error> {
    Ok(Reader::new().edit(world, in_memory("edit", edit.to_string().as_bytes()))?.into_world())
}

/// One of each kind, none with a key at its default.
fn kinds() -> Vec<Value> {
    let placed = [
        json!({"type": "rect", "size": [3, 2], "pivot": [0.4, 0.5], "padding": [0.1, 0, 0, 0]}),
        json!({"type": "sphere", "radius": 1.5}),
        json!({"type": "capsule", "radius": 0.5, "height": 3}),
        json!({"type": "box", "size": [1, 2, 3]}),
        json!({"type": "mesh", "vertices": [[-2, -2, 0], [2, -2, 1], [0, 2, 0]], "triangles": [[0, 1, 2]]}),
        json!({"type": "heightfield", "heights": [[0, 1], [2, 1]], "spacing": [2, 3]}),
    ];
    let place =
        json!({"position": [-0.2, -0.1, 1], "rotation": [0.1, 0, 0, 1], "scale": [1, 2, 1]});
    let plane = json!({"type": "plane", "normal": [0, 0.5, 1], "distance": 2});
    let shared =
        json!({"name": "a", "layers": 6, "order": 2, "two_sided": true, "transmittance": 0.5});
    placed
        .iter()
        .map(|it| merged(it, &place))
        .chain([plane])
        .map(|it| merged(&it, &shared))
        .collect()
}

fn merged(base: &Value, more: &Value) -> Value {
    [base, more].iter().flat_map(|it| it.as_object().unwrap().clone()).collect()
}

/// All that can be told of a world: its shapes' keys, and what a sheaf of rays hits.
fn looks(world: &World) -> String {
    let starts = Vec::from_iter(
        (0..81).map(|i| [f64::from(i % 9 - 4), f64::from(i / 9 - 4), 25.0].map(|it| 0.4 * it)),
    );
    let caster = Caster::builder().backend(Backend::Cpu).build().unwrap();
    let rays = WorldRays::new(starts, [[0.0, 0.0, -1.0]]).unwrap();
    let hits = world.cast(&caster, ask::All::new(), rays).unwrap();
    let keys = world.iter().map(|(id, it)| {
        (id, &it.name, it.layers, it.order, it.is_two_sided, it.transmittance, it.clip)
    });
    assert!(!hits.hits().is_empty());
    format!("{:?} {:?} {:?}", Vec::from_iter(keys), hits.hits(), world.bounds())
}

#[test]
fn any_key_changes_alone_as_if_the_file_had_had_it() {
    let changes = json!({"size": [2, 2], "pivot": [0, 0], "padding": [0, 0.5, 0, 0], "radius": 0.9, "height": 4,
        "vertices": [[-2, -2, 3], [2, -2, 1], [0, 2, 0]], "triangles": [[0, 2, 1]], "heights": [[1, 1], [0, 0]],
        "normal": [0, 0, 1], "distance": -1, "position": [0, 0, 0], "rotation": [0, 0.1, 0, 1], "scale": [2, 2, 2],
        "name": "b", "layers": 1, "order": -1, "two_sided": false, "transmittance": 0});
    for shape in kinds() {
        let world = world_of(json!([shape]));
        for (key, value) in changes.as_object().unwrap().iter().filter(|it| !shape[it.0].is_null())
        {
            let value =
                if shape["type"] == "box" && key == "size" { &json!([2, 2, 2]) } else { value };
            let change = json!({key: value});
            let changed =
                edited(&world, json!({"shapes": [merged(&change, &json!({"id": 0}))]})).unwrap();
            assert_eq!(
                looks(&changed),
                looks(&world_of(json!([merged(&shape, &change)]))),
                "{shape} {key}"
            );
            assert_ne!(looks(&changed), looks(&world), "{shape} {key}");
        }
    }
}

#[test]
fn any_shape_becomes_any_other_and_is_added_as_a_file_adds_it() {
    for (old, new) in kinds().iter().flat_map(|old| kinds().into_iter().map(move |new| (old, new)))
    {
        let world = world_of(json!([old, old]));
        let edit = json!({"shapes": [merged(&new, &json!({"id": 1}))], "add": [new]});
        let changed = edited(&world, edit).unwrap();
        assert_eq!(looks(&changed), looks(&world_of(json!([old, new, new]))), "{old} {new}");
    }
}

#[test]
fn ids_stay_and_are_not_used_again() {
    let ball = json!({"type": "sphere", "radius": 1, "name": "ball"});
    let world = edited(&world_of(json!([ball, ball, ball])), json!({"remove": [2, 0, 2]})).unwrap();
    let edit =
        json!({"add": [ball], "shapes": [{"id": 3, "name": null}, {"id": 1, "radius": null}]});
    let world = edited(&world, edit).unwrap();
    let names = Vec::from_iter(world.iter().map(|(id, _)| (id.index(), world.name(id))));
    assert_eq!(names, [(1, Some("ball")), (3, None)]);
    let error = edited(&world, json!({"remove": [2]})).unwrap_err().to_string();
    assert!(error.contains("`remove` names shape 2, which is not in this scene"), "{error}");
}

#[test]
fn a_clip_stays_a_rectangle_while_it_is_in_use() {
    let world = world_of(
        json!([{"type": "rect", "size": [1, 1]}, {"type": "rect", "size": [9, 9], "clip": 0}]),
    );
    for edit in
        [json!({"remove": [0]}), json!({"shapes": [{"id": 0, "type": "sphere", "radius": 1}]})]
    {
        assert!(edited(&world, edit).unwrap_err().to_string().contains("unclip them first"));
    }
    assert!(edited(&world, json!({"remove": [0, 1]})).unwrap().is_empty());
    let freed =
        edited(&world, json!({"remove": [0], "shapes": [{"id": 1, "clip": null}]})).unwrap();
    assert_eq!(freed.shape(ShapeId::new(1)).unwrap().clip, None);
}

#[test]
fn new_triangles_copies_and_shapes_count_against_the_quota() {
    let mesh = &kinds()[4];
    let (world, reader) =
        (world_of(json!([mesh])), Reader::new().with_max_triangles(2).with_max_shapes(2));
    let kind = |edit: Value| {
        reader
            .edit(&world, in_memory("edit", edit.to_string().as_bytes()))
            .err()
            .map(|it| it.kind())
    };
    let (flat, ball) = (json!({"id": 0, "scale": [0, 1, 1]}), &kinds()[1]);
    assert_eq!(kind(json!({"add": [mesh, ball], "shapes": [flat, {"id": 1}, {"id": 2}]})), None);
    for edit in [json!({"add": [mesh, mesh], "shapes": [flat]}), json!({"add": [ball, ball, ball]})]
    {
        assert_eq!(kind(edit), Some(ErrorKind::TooLarge));
    }
}

#[test]
fn vertices_that_are_kept_count_against_the_quota() {
    let world = world_of(
        json!([{"type": "mesh", "vertices": vec![[0; 3]; 300], "triangles": [[0, 1, 2]]}]),
    );
    let edit = json!({"shapes": vec![json!({"id": 0, "triangles": [[2, 1, 0]]}); 20]}).to_string();
    let refusal =
        Reader::new().with_max_triangles(1000).edit(&world, in_memory("edit", edit.as_bytes()));
    assert_eq!(refusal.unwrap_err().kind(), ErrorKind::TooLarge);
}

proptest! {
    #![proptest_config(seeded())]

    #[test]
    fn a_damaged_edit_is_made_or_refused_by_name(bytes in damaged(vec![
        json!({"add": kinds(), "remove": [1, 9], "shapes": [{"id": 0, "size": [1, 2]}, {"id": 6, "type": "box", "size": [1, 1, 1]}]}).to_string().into(),
    ])) {
        if let Err(error) = Reader::new().edit(&world_of(kinds().into()), in_memory("edit", &bytes)) {
            assert_eq!((error.kind(), error.file()), (ErrorKind::Invalid, "edit"));
        }
    }
}
