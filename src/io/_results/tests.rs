use std::io::Cursor;

use super::*;

#[derive(Clone, Copy, Default)]
struct Sample {
    ray: u64,
    shape: Option<u32>,
    front: Option<bool>,
    t: Option<f32>,
}

impl Row for Sample {
    fn cells(&self, cells: &mut impl Cells) {
        cells.u64("ray", self.ray);
        cells.u32("shape", self.shape);
        cells.flag("front", self.front);
        cells.f32("t", self.t);
    }
}

const ROWS: [Sample; 2] = [
    Sample { ray: 0, shape: None, front: None, t: None },
    Sample { ray: 1, shape: Some(3), front: Some(true), t: Some(2.0) },
];

fn written<W: Write>(
    mut table: TableWriter<Sample, W>,
    rows: impl IntoIterator<Item = Sample>,
) -> W {
    rows.into_iter().for_each(|row| table.write(&row).unwrap());
    table.finish().unwrap()
}

fn as_text(floats: impl IntoIterator<Item = f32>) -> Vec<String> {
    let rows = floats.into_iter().map(|t| Sample { t: Some(t), ..Sample::default() });
    let text =
        String::from_utf8(written(TableWriter::csv(Vec::new(), Points::default()), rows)).unwrap();
    text.lines().skip(1).map(|line| line.rsplit(',').next().unwrap().to_owned()).collect()
}

#[test]
fn csv_has_short_numbers_and_empty_cells() {
    assert_eq!(
        written(TableWriter::csv(Vec::new(), Points::default()), ROWS),
        b"ray,shape,front,t\n0,,,\n1,3,1,2\n"
    );
    assert_eq!(
        as_text([0.1, -0.0, 1e-30, 100.0, 3e38, f32::INFINITY, f32::NAN]),
        ["0.1", "-0", "1e-30", "100", "3e+38", "inf", "NaN"]
    );
}

#[test]
fn csv_floats_read_back_to_the_same_bits() {
    let floats = || (0..=u32::MAX).step_by(40_009).map(f32::from_bits).filter(|t| !t.is_nan());
    let read = as_text(floats()).into_iter().map(|text| text.parse().unwrap());
    assert!(read.map(f32::to_bits).eq(floats().map(f32::to_bits)));
}

#[test]
fn npy_has_the_row_count_and_packed_records() {
    let bytes =
        written(TableWriter::npy(Cursor::new(Vec::new()), Points::default()), ROWS).into_inner();
    let (header, records) =
        bytes.split_at(10 + usize::from(u16::from_le_bytes([bytes[8], bytes[9]])));
    assert_eq!(header.len() % 64, 0);
    assert_eq!(
        str::from_utf8(&header[10..]).unwrap().trim_end(),
        "{'descr': [('ray', '<u8'), ('shape', '<u4'), ('front', '|u1'), ('t', '<f4')], \
         'fortran_order': False, 'shape': (2,), }"
    );
    let miss = [&[0; 8][..], &[0xff; 5], &f32::NAN.to_le_bytes()].concat();
    let hit = [&1_u64.to_le_bytes()[..], &[3, 0, 0, 0, 1], &2_f32.to_le_bytes()].concat();
    assert_eq!(records, [miss, hit].concat());
}

#[test]
fn a_point_has_the_fewest_places_that_rebase_to_its_bits() {
    assert_eq!(points::shortest_sum(5_412_781.0, -0.15).to_string(), "5412780.85");
    assert_eq!(points::shortest_sum(431_250.37, 0.03).to_string(), "431250.4");
    assert_eq!(points::shortest_sum(-7000.0, f32::INFINITY), f64::INFINITY);
    assert!(points::shortest_sum(-7000.0, f32::NAN).is_nan());
    let locals = (0.1_f32.to_bits()..1e9_f32.to_bits()).step_by(9973).map(f32::from_bits);
    for local in locals {
        for origin in [5_412_781.0, -431_250.37] {
            let read: f64 = points::shortest_sum(origin, local).to_string().parse().unwrap();
            assert_eq!((read - origin) as f32, local);
        }
    }
}
