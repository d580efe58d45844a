//! One stored file of each format opens whole. `tests/cli/stored.rs` casts at them.

use std::fs::File;
use std::io::Cursor;
use std::path::Path;

use planecast::io::*;
use planecast::{Caster, Mesh, Origin, Plane, Ray, Shape, ShapeId, World, WorldGeometry, ask};

type Outcome = Result<(), Box<dyn std::error::Error>>;

const FILES: &str = concat!(env!("CARGO_MANIFEST_DIR"), "/tests/stored/v2");

fn file(name: &str) -> Input<File> {
    Input::file(Path::new(FILES).join(name))
}

#[test]
fn a_scene_of_version_1_opens_whole() -> Outcome {
    let reader = Reader::new().with_folder(Path::new(FILES).with_file_name("v1"));
    let read = reader.scene(file("../v1/scene.json"))?;
    let tags =
        |(_, it): (ShapeId, &Shape)| (it.layers(), it.order(), it.clip().map(|id| id.index()));
    let expected =
        [&[(2, 0, None), (1, 1, None), (1, 2, Some(1))][..], &[(1, 0, None); 4]].concat();
    assert_eq!(read.scene().iter().map(tags).collect::<Vec<_>>(), expected);
    assert_eq!(read.bounds(), Some([[-16.0, -16.0, 2.0], [16.0, 16.0, 8.0]]));
    assert!(read.warnings().is_empty());
    Ok(())
}

#[test]
fn models_and_scenes_open_whole() -> Outcome {
    let reader = Reader::new().with_folder(FILES).with_split_objects(true);
    let reader = reader.with_max_triangles(100).with_max_shapes(100);
    for (name, names, triangles, top) in [
        ("wheels.gltf", &[Some("front"), Some("rear")][..], 2, [4.0, 4.0, 4.0]),
        ("wheels.glb", &[Some("front"), Some("rear")], 2, [4.0, 4.0, 4.0]),
        ("sail.ply", &[None], 1, [2.0, 2.0, 0.0]),
        ("objects.obj", &[Some("lower"), Some("upper")], 2, [2.0, 2.0, 3.0]),
        ("models.json", &[Some("cart"), None], 3, [4.0, 4.0, 8.0]),
        ("colliders.json", &[Some("ceiling"), Some("ball"), None, None], 0, [9.25, 2.0, 5.0]),
    ] {
        let read: SceneFile = reader.scene(file(name))?;
        let found: Vec<_> = read.scene().iter().map(|(id, _)| read.name(id)).collect();
        assert_eq!(
            (&found[..], read.triangle_count(), read.bounds().map(|it| it[1])),
            (names, triangles, Some(top))
        );
        assert!(read.warnings().is_empty());
        assert_eq!(read.into_scene().len(), names.len());
    }
    assert_eq!(
        reader.camera(file("opengl.json"))?.ray([1.0, 1.0]),
        Ray::new([0.5, 0.25, 10.0], [0.0, 0.0, -1.0])
    );
    Ok(())
}

#[test]
fn a_survey_moves_with_its_scene() -> Outcome {
    let roof = Reader::default().with_auto_origin().scene(file("roof.ply"))?;
    let origin: Origin = roof.origin();
    assert_eq!(origin.position(), [431_251.0, 5_412_781.0, 0.0]);
    let mesh_origin: Origin = roof.mesh_origin(ShapeId::new(0));
    assert!((mesh_origin.position()[0] - 431_251.0).abs() < 2.0);
    let mut rays: Table<Ray, File> = Reader::new().with_origin(origin).rays(file("survey.csv"))?;
    assert_eq!(rays.read(1)?, [Ray::new([-0.5, 0.5, 20.0], [0.0, 0.0, -1.0])]);
    assert!(rays.name().ends_with("survey.csv") && rays.warnings().is_empty());
    assert!(
        rays.row_count().is_none_or(|rows| rows == 2)
            && Some(rays.bytes_read()) <= rays.total_bytes()
    );
    Ok(())
}

#[test]
fn every_table_opens() -> Outcome {
    use FilterColumn::{Ignore, Mask, TMax, TMin};
    let reader = Reader::new();
    // Floors at 3, 5 and 7, on layers 1, 2 and 4.
    let (mut world, caster) = (World::new(), Caster::new()?);
    for (z, layers) in [(3.0, 1), (5.0, 2), (7.0, 4)] {
        let floor = world.add(WorldGeometry::Plane([0.0, 0.0, 1.0, -z]))?;
        world.set_layers(floor, layers)?;
    }
    let rays =
        |name, kind, listed| reader.world_rays(file(name), kind, Some((&world, listed)))?.read(9);
    let count = |rays| world.cast(&caster, ask::Count::new(), rays).map(|it| it.to_vec());
    assert_eq!(
        count(rays("filtered.csv", RowKind::Rays, &[TMin, TMax, Mask, Ignore])?)?[..2],
        [0, 1]
    );
    assert_eq!(count(rays("segments.csv", RowKind::Segments, &[])?)?[..2], [0, 3]);
    let fan = RowKind::Origins(reader.directions(file("directions.csv"), true)?);
    let sums = world.cast(&caster, ask::Sums::new(), rays("turned.csv", fan, &[])?)?;
    assert_eq!((sums[0].hits(), sums[0].weight()), (2, 3.0));
    assert_eq!(
        rays("positions.csv", RowKind::Positions, &[])?.part(2..3).first_start(),
        Some([8.0, 0.0, 4.0])
    );

    let text = |text: &'static str| Input::seekable("table", Cursor::new(text));
    let mut masked =
        reader.world_rays(text("0,0,0,0,0,9,6"), RowKind::Segments, Some((&world, &[Mask])))?;
    assert_eq!(count(masked.read(9)?)?, [2]);
    assert_eq!(reader.planes(text("0,1,0,2"))?.read(9)?, [Plane::from_raw([0.0, 1.0, 0.0], 2.0)]);
    assert_eq!(reader.screen_points(text("3,4"))?.read(9)?, [[3.0, 4.0]]);
    assert_eq!(TMin.to_string(), "t_min");
    Ok(())
}

#[test]
fn uploads_are_resolved_and_faults_have_kinds() -> Outcome {
    let edge = "v 0 0 0\nv 1 0 0\nv 0 1 0\nf 1 2\nf 1 2 3\n";
    let upload: Model = Reader::new().model(Input::new("a.obj", edge.as_bytes()))?;
    let warning: &Warning = &upload.warnings()[0];
    assert_eq!((warning.file(), warning.line()), ("a.obj", Some(4)));
    let mesh: Mesh = upload.to_mesh()?;
    let reader = Reader::new().with_resolver(|_: &str| Ok(Model::from(mesh.clone())));
    assert_eq!(reader.scene(file("models.json"))?.triangle_count(), 2);

    let fault: Error =
        Reader::new().model(Input::new("b.obj", &b"v 0 0"[..])).err().ok_or("no fault")?;
    assert_eq!((fault.kind(), fault.file(), fault.line()), (ErrorKind::Invalid, "b.obj", Some(1)));
    let kind = |reader: Reader, name: &str| reader.scene(file(name)).err().map(|it| it.kind());
    assert_eq!(kind(Reader::new(), "absent.obj"), Some(ErrorKind::Io));
    assert_eq!(kind(Reader::new(), "models.json"), Some(ErrorKind::Unresolved));
    assert_eq!(kind(Reader::new().with_max_triangles(1), "objects.obj"), Some(ErrorKind::TooLarge));
    assert_ne!(fault.kind(), ErrorKind::Compressed);
    Ok(())
}
