//! What the targets share: a reader with a small quota, and what must hold for any input.

use std::io::Cursor;
use std::sync::LazyLock;

use planecast::io::{Error, Input, Model, Reader, RowKind};
use planecast::{Query, Ray, World, WorldDirections};

/// What a read may hold at once: this, and so much for each byte of its input.
const MOST_BYTES: usize = 32 << 20;
const BYTES_FOR_A_BYTE: usize = 256;
/// No message may quote much of a file.
const LONGEST_MESSAGE: usize = 2000;

pub fn reader() -> Reader<'static> {
    let resolve = |path: &str| Ok(MODELS[usize::from(path.ends_with(".asc"))].clone());
    Reader::new().with_max_triangles(2048).with_max_shapes(256).with_resolver(resolve)
}

/// What any `path` stands for: a mesh in two parts that lie far apart, or a raster.
static MODELS: LazyLock<[Model; 2]> = LazyLock::new(|| {
    let mesh = "v 0 0 0\nv 1 0 0\nv 0 1 1\nv 5e6 0 0\nv 5e6 1 0\nv 5e6 0 1\nf 1 2 3\nf 4 5 6\n";
    let raster = "ncols 2\nnrows 2\nxllcorner 431250\nyllcorner 0\ncellsize 2\n1 2\n3 4\n";
    [("a.obj", mesh), ("a.asc", raster)]
        .map(|(name, text)| Reader::new().model(Input::new(name, text.as_bytes())).unwrap())
});

pub fn file<'a>(name: &str, bytes: &'a [u8]) -> Input<Cursor<&'a [u8]>> {
    Input::seekable(name, Cursor::new(bytes))
}

/// Panics if `work` takes more memory on this thread than an input of these `bytes` may.
pub fn within_memory(bytes: &[u8], work: impl FnOnce()) {
    let peak = allocation_counter::measure(work).bytes_max as usize;
    assert!(peak <= MOST_BYTES + BYTES_FOR_A_BYTE * bytes.len(), "it took {peak} bytes");
}

/// Likewise, and if it ends in an error that is unfit to show.
pub fn check<T>(bytes: &[u8], read: impl FnOnce() -> Result<T, Error>) {
    within_memory(bytes, || {
        if let Err(error) = read() {
            let message = error.to_string();
            let is_fit = message.len() <= LONGEST_MESSAGE && !message.contains(char::is_control);
            assert!(is_fit && message.contains(error.file()), "{message}");
        }
    });
}

/// Panics if a world that was read cannot be measured, or cast at.
pub fn check_world(world: &World) {
    assert!(world.bounds().iter().flatten().flatten().all(|it| it.is_finite()));
    for (_, scene) in world.sites() {
        let ray = Ray::new([0.0; 3], [0.0, 0.0, 1.0]);
        scene.raycast(&ray, &Query::new(), |_, _| true).expect("the query is sound");
    }
}

/// Reads a file as a world, and as a scene with one origin.
pub fn worlds(name: &str, bytes: &[u8]) {
    let split = reader().with_split_objects(true);
    check(bytes, || split.world(file(name, bytes)).map(|it| check_world(&it)));
    let rebased = reader().with_auto_origin();
    check(bytes, || rebased.scene(file(name, bytes)).map(|it| check_world(&it)));
}

/// Reads a model or a raster in each way, one of them from a pipe.
pub fn model(name: &str, bytes: &[u8]) {
    worlds(name, bytes);
    check(bytes, || reader().model(Input::new(name, bytes)));
}

/// Reads a table as each kind of row.
pub fn table(name: &str, bytes: &[u8]) {
    let (reader, world) = (reader(), World::new());
    let fan = WorldDirections::new([[0.0, 0.0, 1.0]], None).expect("it is a direction");
    for kind in [RowKind::Rays, RowKind::Segments, RowKind::Positions, RowKind::Origins(fan)] {
        check(bytes, || {
            let mut table = reader.world_rays(file(name, bytes), kind, Some((&world, &[])))?;
            while !table.read(5)?.is_empty() {}
            Ok(())
        });
    }
    check(bytes, || reader.directions(file(name, bytes), true));
    check(bytes, || reader.planes(file(name, bytes))?.read(usize::MAX));
    check(bytes, || reader.screen_points(Input::new(name, bytes))?.read(usize::MAX));
}

/// A .glb file of these chunks.
pub fn glb(json: &[u8], binary: &[u8]) -> Vec<u8> {
    let length = |bytes: usize| (bytes as u32).to_le_bytes();
    let whole = length(28 + json.len() + binary.len());
    [
        b"glTF\x02\0\0\0",
        &whole[..],
        &length(json.len()),
        b"JSON",
        json,
        &length(binary.len()),
        b"BIN\0",
        binary,
    ]
    .concat()
}
