#![no_main]

use libfuzzer_sys::fuzz_target;
use planecast_fuzz::{check, check_world, file, reader};

const SCENE: &str = r#"{"shapes": [
    {"type": "rect", "size": [2, 1]}, {"type": "rect", "size": [1, 1], "clip": 0},
    {"type": "plane", "normal": [0, 1, 0], "distance": 0}, {"type": "sphere", "radius": 1},
    {"type": "mesh", "path": "a.obj"}, {"type": "heightfield", "path": "a.asc"}
]}"#;

fuzz_target!(|bytes: &[u8]| {
    let world = reader().world(file("a.json", SCENE.as_bytes())).expect("the scene is sound");
    check(bytes, || reader().edit(&world, file("edit", bytes)).map(|it| check_world(&it)));
});
