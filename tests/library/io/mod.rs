//! Reads files through `planecast::io`, as another front end would.

mod buffers;
mod cancelling;
mod cost;
mod errors;
mod memory;
mod origins;
mod paths;
mod polygons;
mod rasters;
mod shapes;
mod stored;

use planecast::io::{Input, SceneFile};
use planecast::{Backend, Caster, Geometry, Hit, Mesh, Query, ShapeId};

const TRIANGLE: &str = "v 0 0 0\nv 1 0 0\nv 0 1 0\nf 1 2 3\n";

fn text<'a>(name: &str, content: &'a str) -> Input<&'a [u8]> {
    Input::new(name, content.as_bytes())
}

/// A scene file with one shape on each line from the second.
fn scene_of(paths: &[&str]) -> String {
    let shape = |path| format!("\n{{\"type\": \"mesh\", \"path\": {path:?}}}");
    format!("{{\"shapes\": [{}]}}", paths.iter().map(shape).collect::<Vec<_>>().join(","))
}

/// A .npy file of bytes, with two columns.
fn npy(rows: usize, fortran_order: &str, data: &[u8]) -> Vec<u8> {
    let header =
        format!("{{'descr': '|u1', 'fortran_order': {fortran_order}, 'shape': ({rows}, 2), }}\n");
    [b"\x93NUMPY\x01\x00", &(header.len() as u16).to_le_bytes()[..], header.as_bytes(), data]
        .concat()
}

fn mesh_of(file: &SceneFile, id: u32) -> &Mesh {
    match file.scene().get(ShapeId::new(id)).unwrap().geometry() {
        Geometry::Mesh(mesh, _) => mesh,
        other => panic!("{other:?}"),
    }
}

/// Casts along −z from a point in the file's coordinates.
fn drop_from(file: &SceneFile, start: [f64; 3]) -> Hit {
    let caster = Caster::builder().backend(Backend::Cpu).build().unwrap();
    let ray = file.origin().ray(start, [0.0, 0.0, -1.0]);
    caster.nearest(file.scene(), &Query::new(), &[ray]).unwrap()[0]
}
