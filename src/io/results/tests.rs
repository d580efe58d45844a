use std::io::Cursor;

use super::*;
use crate::named::Spec;
use crate::{Caster, Placement, Rect, Runner, World, WorldRays, WorldShape};

/// The `ray`, `t`, `shape` and `front` of a miss and a hit.
fn written<W: Write>(open: impl FnOnce(&[Field]) -> TableWriter<W>) -> W {
    let (mut world, caster) = (World::new(), Caster::new().unwrap());
    world.add(WorldShape::new(Rect::new([1.0; 2]), Placement::at([0.0, 0.0, 2.0]))).unwrap();
    let rays = WorldRays::new([[5.0, 0.0, 0.0], [0.0; 3]], [[0.0, 0.0, 1.0]]).unwrap();
    let spec = Spec::new("nearest").unwrap();
    let answers =
        pollster::block_on(spec.cast(&world, Runner::Caster(&caster), rays, None)).unwrap();
    let fields = [0, 2, 4, 7].map(|at| answers.fields()[at]);
    let mut table = open(&fields);
    table.write(&fields.map(|it| answers.column(&it, 0..2, 0, table.points()))).unwrap();
    table.finish().unwrap()
}

fn as_text(value: f32) -> String {
    let mut bytes = Vec::new();
    csv::float(value, &mut bytes);
    String::from_utf8(bytes).unwrap()
}

#[test]
fn csv_has_short_numbers_and_empty_cells() {
    assert_eq!(
        written(|it| TableWriter::csv(Vec::new(), it)),
        b"ray,t,shape,front\n0,,,\n1,2,0,1\n"
    );
    assert_eq!(
        [0.1, -0.0, 1e-30, 100.0, 3e38, f32::INFINITY, f32::NAN].map(as_text),
        ["0.1", "-0", "1e-30", "100", "3e+38", "inf", "NaN"]
    );
}

#[test]
fn csv_floats_read_back_to_the_same_bits() {
    for value in (0..=u32::MAX).step_by(40_009).map(f32::from_bits).filter(|t| !t.is_nan()) {
        assert_eq!(as_text(value).parse::<f32>().unwrap().to_bits(), value.to_bits());
    }
}

#[test]
fn npy_has_the_row_count_and_packed_records() {
    let bytes =
        written(|it| TableWriter::npy(Cursor::new(Vec::new()), it, Points::Single)).into_inner();
    let (header, records) =
        bytes.split_at(10 + usize::from(u16::from_le_bytes([bytes[8], bytes[9]])));
    assert_eq!(header.len() % 64, 0);
    assert_eq!(
        str::from_utf8(&header[10..]).unwrap().trim_end(),
        "{'descr': [('ray', '<u8'), ('t', '<f4'), ('shape', '<u4'), ('front', '|u1')], \
         'fortran_order': False, 'shape': (2,), }"
    );
    let miss = [&[0; 8][..], &f32::NAN.to_le_bytes(), &[0xff; 5]].concat();
    let hit = [&1_u64.to_le_bytes()[..], &2_f32.to_le_bytes(), &[0, 0, 0, 0, 1]].concat();
    assert_eq!(records, [miss, hit].concat());
}
