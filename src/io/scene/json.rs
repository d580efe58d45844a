//! The scene file format.

use std::io::Read;

use super::draft::{Draft, Origins};
use super::file::WorldFile;
use super::shape::entry;
use crate::io::error::{Error, Problem};
use crate::io::input::Input;
use crate::io::json::Document;
use crate::io::memory::check_room;
use crate::io::model::{EXTENSIONS, bytes_to_build};
use crate::io::resolver::{ModelCache, Resolver};

pub fn read(
    input: Input<impl Read>,
    resolver: &Resolver<'_>,
    origins: Origins,
) -> Result<WorldFile, Error> {
    let expected = format!("a scene is {{\"shapes\": [...]}}, or a file that ends in {EXTENSIONS}");
    let (name, quota) = (input.name.clone(), input.quota.clone());
    let document = Document::read(input, &expected)?;
    let root = document.root("scene")?;
    root.allow_only(&[&["shapes"]])?;
    let shapes: Vec<_> = root.required("shapes")?;
    let limit = quota.most_shapes();
    if shapes.len() > limit {
        let problem = format!(
            "has {} items, and the limit is {limit}; join them into meshes, or split the scene",
            shapes.len()
        );
        return Err(root.refuse("shapes", Problem::too_large(problem)));
    }
    check_room(bytes_to_build(0, 0, shapes.len())).map_err(|problem| Error::new(&name, problem))?;
    let object = |index: usize| root.child(format!("shape {index}"), shapes[index]);
    let (mut draft, mut models) = (Draft::default(), ModelCache::new(resolver, quota.clone()));
    for index in 0..shapes.len() {
        let entry = entry((&object(index)?, None), &mut draft, &mut models, origins)?;
        draft.entries.push(entry);
        models.check().map_err(|problem| Error::new(&name, problem))?;
    }
    draft.other_files = models.opened;
    let locate = |index, error| object(index).map_or_else(|it| it, |it| it.locate(error));
    draft.build(&name, origins, quota, locate)
}

#[cfg(test)]
mod tests {
    use proptest::proptest;

    use crate::io::testing::{damaged, in_memory, seeded, utf16};
    use crate::io::{ErrorKind, Reader};

    const SCENE: &str = r#"{"shapes": [
        {"type": "plane", "normal": [0, 1, 0], "distance": -0.5e1, "layers": 3},
        {"type": "rect", "size": [2, 1], "rotation": [0, 1, 0, 1], "padding": [0, 0, 0, 0]},
        {"type": "rect", "size": [5, 5], "clip": 1, "order": -2},
        {"type": "rect", "size": [1, 1], "name": "a", "matrix": [2,0,0,0, 0,1,0,0, 0,0,1,0, 5e6,0,0,1]},
        {"type": "capsule", "radius": 0.5, "height": 2, "scale": [1, 2, 0], "two_sided": true},
        {"type": "heightfield", "heights": [[0, 1, null], [2, 3, 4]], "spacing": [2, -2]},
        {"type": "box", "size": [1, 2, 3], "position": [0, 5e6, 0], "transmittance": 0.6},
        {"type": "mesh", "vertices": [[0, 0, 0], [1, 0, 0], [0, 1, 0]], "triangles": [[0, 1, 2]]}
    ]}"#;
    const CAMERAS: [&str; 2] = [
        r#"{"position": [0, 2, -1], "viewport": [0, 0, 9, 9], "near": 0.3, "fov_degrees": 60}"#,
        r#"{"view": [1,0,0,0, 0,1,0,0, 0,0,1,0, 0,0,0,1], "depth": "reversed",
            "projection": [1,0,0,0, 0,1,0,0, 0,0,0,-1, 0,0,0.1,0], "viewport": [0, 0, 9, 9]}"#,
    ];

    proptest! {
        #![proptest_config(seeded())]

        #[test]
        fn a_damaged_scene_loads_or_is_refused_by_name(
            bytes in damaged(vec![SCENE.into(), utf16(SCENE, u16::to_le_bytes)]),
        ) {
            if let Err(error) = Reader::new().world(in_memory("damaged.json", &bytes)) {
                assert_eq!((error.kind(), error.file()), (ErrorKind::Invalid, "damaged.json"));
            }
        }

        #[test]
        fn a_damaged_camera_loads_or_is_refused_by_name(
            bytes in damaged(CAMERAS.map(Vec::from).into()),
        ) {
            if let Err(error) = Reader::new().camera(in_memory("damaged.json", &bytes)) {
                assert_eq!((error.kind(), error.file()), (ErrorKind::Invalid, "damaged.json"));
            }
        }
    }
}
