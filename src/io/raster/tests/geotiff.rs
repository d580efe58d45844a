use std::io::Cursor;

use half::f16;
use proptest::proptest;
use ruzstd::encoding::{CompressionLevel, compress_to_vec};
use tiff::encoder::colortype::{Gray8, GrayI16};
use tiff::encoder::{Compression, DeflateLevel, Predictor, TiffEncoder};
use weezl::BitOrder;
use weezl::encode::Encoder;

use super::sample::{Field, Sample};
use super::{assert_refused, assert_sound_or_refused, heights, read, read_beside, read_from};
use crate::io::testing::{damaged, in_memory, peak_bytes, seeded};
use crate::io::{Input, Reader};

const SCALE: u16 = 33550;
const TIEPOINTS: u16 = 33922;
const MATRIX: u16 = 34264;
const METADATA: u16 = 42112;
const NO_DATA: u16 = 42113;

fn heights_of(sample: &Sample) -> Vec<Option<f32>> {
    heights(&read("a.tif", sample.bytes()).unwrap())
}

fn mapped() -> Sample {
    Sample::new()
        .doubles(SCALE, &[2.0, 4.0, 0.0])
        .doubles(TIEPOINTS, &[1.0, 1.0, 0.0, 431_250.0, 5_412_780.0, 0.0])
}

/// 5 by 3 bytes in tiles of 2 by 2, of which the second is left out.
fn tiled() -> Sample {
    let mut sample = Sample::of(1, [[0]; 6], false).short(256, 5).short(257, 3);
    let tiles: [&[u8]; 6] =
        [&[1, 2, 6, 7], &[], &[5, 0, 10, 0], &[11, 12, 0, 0], &[13, 14, 0, 0], &[15, 0, 0, 0]];
    sample.chunks = tiles.map(Vec::from).into();
    sample.short(322, 2).short(323, 2)
}

/// A BigTIFF of 40 by 30 in strips of 7 rows, with an overview.
fn compressed(compression: Compression, samples: &[i16]) -> Vec<u8> {
    let mut bytes = Cursor::new(Vec::new());
    let encoder = TiffEncoder::new_big(&mut bytes).unwrap().with_compression(compression);
    let mut encoder = encoder.with_predictor(Predictor::Horizontal);
    let mut image = encoder.new_image::<GrayI16>(40, 30).unwrap();
    image.rows_per_strip(7).unwrap();
    image.write_data(samples).unwrap();
    encoder.write_image::<Gray8>(2, 2, &[9; 4]).unwrap();
    bytes.into_inner()
}

fn ramp() -> Vec<i16> {
    (0..1200).map(|it| it * 7 % 300 - 100).collect()
}

const COMPRESSIONS: [Compression; 3] =
    [Compression::Lzw, Compression::Deflate(DeflateLevel::Fast), Compression::Packbits];

#[test]
fn every_type_reads_alike_in_either_byte_order() {
    for is_big in [false, true] {
        macro_rules! check {
            ($format:literal, $values:ident, $($convert:expr),*) => {$(
                let sample = Sample::of($format, $values.map($convert).map(|it| it.to_le_bytes()), is_big);
                assert_eq!(heights_of(&sample), $values.map(|it| Some(f32::from(it))));
            )*};
        }
        let (unsigned, signed) = ([0_u8, 1, 2, 127, 128, 255], [-128_i8, -1, 0, 1, 2, 127]);
        check!(1, unsigned, u8::from, u16::from, u32::from, u64::from);
        check!(2, signed, i8::from, i16::from, i32::from, i64::from);
        check!(3, signed, f16::from, f32::from, f64::from);
    }
}

#[test]
fn compressed_strips_are_read_from_a_file_or_a_pipe() {
    let expected: Vec<f32> = ramp().into_iter().map(f32::from).collect();
    for bytes in COMPRESSIONS.map(|it| compressed(it, &ramp())) {
        assert_eq!(read("a.TIFF", &bytes).unwrap().heights, expected);
        assert_eq!(read_from(Input::new("a.tif", &bytes[..]), None).unwrap().heights, expected);
    }
}

#[test]
fn tiles_are_put_in_rows_and_one_that_is_left_out_is_no_data_or_zero() {
    let expected = |absent| {
        let all = (1..16_u8)
            .map(move |it| if [3, 4, 8, 9].contains(&it) { absent } else { Some(it.into()) });
        all.collect::<Vec<_>>()
    };
    assert_eq!(heights_of(&tiled()), expected(Some(0.0)));
    assert_eq!(heights_of(&tiled().with(NO_DATA, Field::Text("255"))), expected(None));
}

/// An image of 5 by 16 in one tile of 16 by 16, which `compress` is given.
fn one_tile(code: u16, compress: impl Fn(&[u8]) -> Vec<u8>, samples: &[u8]) -> Sample {
    let mut sample = Sample::of(1, [[0]; 6], false).short(256, 5).short(257, 16).short(259, code);
    sample.chunks = vec![compress(samples)];
    sample.short(322, 16).short(323, 16)
}

fn zstd(bytes: &[u8]) -> Vec<u8> {
    compress_to_vec(bytes, CompressionLevel::Fastest)
}

#[test]
fn a_compressed_tile_may_reach_past_the_right_edge() {
    let lzw = |it: &[u8]| Encoder::with_tiff_size_switch(BitOrder::Msb, 8).encode(it).unwrap();
    // Codes end at every place within the last rows.
    for period in 1..40 {
        let samples: Vec<u8> =
            (0..=255).map(|it| if it % 16 < 5 { it % period } else { 0 }).collect();
        let rows = samples.chunks(16).flat_map(|row| &row[..5]);
        let expected: Vec<_> = rows.map(|&it| Some(it.into())).collect();
        assert_eq!(heights_of(&one_tile(5, lzw, &samples)), expected);
        assert_eq!(heights_of(&one_tile(50000, zstd, &samples)), expected);
    }
}

#[test]
fn floats_are_predicted_byte_by_byte() {
    // 1, 2 and 3 are 3f800000, 40000000 and 40400000.
    let row = [0x3f, 0x01, 0x00, 0x40, 0x80, 0x40, 0xc0, 0, 0, 0, 0, 0];
    let mut sample = Sample::new().short(259, 50000).short(317, 3);
    sample.chunks = vec![zstd(&row.repeat(2))];
    assert_eq!(heights_of(&sample), [1.0, 2.0, 3.0].map(Some).repeat(2));
}

#[test]
fn no_data_is_a_hole_however_it_is_printed() {
    for (mark, hole) in [
        ("-9999.9", -9999.9),
        ("-3.4028235e38", f32::MIN),
        ("-3.40282e+38", f32::MIN),
        ("-1.7976931348623157e+308", f32::NEG_INFINITY),
        ("nan", f32::NAN),
    ] {
        let samples = [1.0, hole, f32::NAN, f32::INFINITY, -9999.0, 0.0].map(f32::to_le_bytes);
        let sample = Sample::of(3, samples, false).with(NO_DATA, Field::Text(mark));
        assert_eq!(heights_of(&sample), [Some(1.0), None, None, None, Some(-9999.0), Some(0.0)]);
    }
}

#[test]
fn heights_are_scaled_and_take_the_unit_of_the_map() {
    let scaled = r#"<GDALMetadata><Item name="OFFSET" sample="0" role="offset">100</Item>
        <Item name="SCALE" sample="0" role="scale">0.5</Item></GDALMetadata>"#;
    let feet = r#"<Item name="UNITTYPE" sample="0" role="unittype">ft</Item>"#;
    let compound = [[1024, 1], [3072, 26910], [4096, 8228]];
    let with_z = mapped().doubles(SCALE, &[2.0, 4.0, 3.0]);
    for (sample, fifth) in [
        (mapped().with(METADATA, Field::Text(scaled)), 102.5),
        (mapped().with(METADATA, Field::Text(feet)), 5.0),
        (mapped().with(METADATA, Field::Text(feet)).keys(&[[3076, 9001]], ""), 1.524),
        (mapped().with(METADATA, Field::Text(feet)).keys(&[[3076, 9003]], ""), 5.0),
        (mapped().keys(&[[1024, 1], [3076, 9001], [4099, 9002]], ""), 1.524),
        (mapped().keys(&compound, "NAD83 / UTM zone 10N + NAVD88 height (ft)|"), 1.524),
        (mapped().keys(&compound, "NAD83 / Ohio North (ftUS) + NAVD88 height|"), 16.404_167),
        (with_z.clone().keys(&compound, ""), 15.0),
        (with_z, 5.0),
    ] {
        let found = heights_of(&sample.with(NO_DATA, Field::Text("4")));
        assert_eq!(found[3..5], [None, Some(fifth)]);
    }
}

#[test]
fn an_edit_leaves_a_turned_raster_on_its_map() {
    let matrix = [3, -4, 0, 1000, 4, 3, 0, 2000, 0, 0, 0, 0, 0, 0, 0, 1].map(f64::from);
    let file = Sample::new().doubles(MATRIX, &matrix).bytes();
    let reader =
        Reader::new().with_resolver(|_| Ok(Reader::new().model(in_memory("a.tif", &file))?));
    let world = |keys: &str| {
        let text = format!(r#"{{"shapes": [{{"type": "mesh", "path": "a.tif", {keys}}}]}}"#);
        reader.world(in_memory("a.json", text.as_bytes())).unwrap()
    };
    let old = world(r#""scale": [2, 2, 3]"#);
    for change in [r#""layers": 2"#, r#""rotation": [0, 0, 0.6, 0.8]"#, r#""position": [1, 2, 3]"#]
    {
        for more in ["", r#""path": "a.tif","#, r#""type": "mesh","#] {
            let edit = format!(r#"{{"shapes": [{{"id": 0, {more} {change}}}]}}"#);
            let found =
                reader.edit(&old, in_memory("edit", edit.as_bytes())).unwrap().bounds().unwrap();
            let expected = world(&format!(r#""scale": [2, 2, 3], {change}"#)).bounds().unwrap();
            let mut pairs = found.as_flattened().iter().zip(expected.as_flattened());
            assert!(pairs.all(|(a, b)| (a - b).abs() < 1e-6), "{edit}: {found:?}");
        }
    }
}

#[test]
fn a_sample_is_at_its_pixels_centre_unless_the_pixel_is_a_point() {
    let matrix = [3, -4, 0, 1000, 4, 3, 0, 2000, 0, 0, 0, 0, 0, 0, 0, 1].map(f64::from);
    let turned = Sample::new().doubles(MATRIX, &matrix);
    let (north_up, aslant) = ([[2.0, 0.0], [0.0, -4.0]], [[3.0, 4.0], [-4.0, 3.0]]);
    for (sample, origin, steps) in [
        (Sample::new(), [0.5, 1.5], [[1.0, 0.0], [0.0, -1.0]]),
        (mapped(), [431_249.0, 5_412_782.0], north_up),
        (mapped().keys(&[[1025, 2]], ""), [431_248.0, 5_412_784.0], north_up),
        (turned.clone(), [999.5, 2003.5], aslant),
        (turned.keys(&[[1025, 2]], ""), [1000.0, 2000.0], aslant),
    ] {
        let raster = read("a.tif", sample.bytes()).unwrap();
        assert_eq!((raster.origin, raster.steps), (origin, steps));
    }
}

#[test]
fn a_world_file_places_a_tiff_that_has_no_tags_for_it() {
    let world = ("a.TFW", "3\r\n4\r\n-4\r\n3\r\n1000,5\r\n2000\r\n");
    let raster = read_beside("a.tif", &Sample::new().bytes(), world).unwrap();
    assert_eq!((raster.origin, raster.steps), ([1000.5, 2000.0], [[3.0, 4.0], [-4.0, 3.0]]));
    assert_eq!(read_beside("a.tif", &mapped().bytes(), world).unwrap().origin[0], 431_249.0);
    let short = read_beside("a.tif", &Sample::new().bytes(), ("a.tfw", "1 0 0"));
    assert_refused(short, "a.tfw: a world file begins with six numbers");
}

#[test]
fn what_is_not_read_is_named() {
    let size =
        |it| Sample::new().with(256, Field::Longs(vec![it])).with(257, Field::Longs(vec![it]));
    for (sample, problem) in [
        (mapped().keys(&[[1024, 2], [2048, 4326]], ""), "is in degrees"),
        (mapped().keys(&[[2048, 4326]], ""), "gdalwarp -t_srs"),
        (Sample::new().doubles(TIEPOINTS, &[1.0; 18]), "ground control points"),
        (mapped().doubles(SCALE, &[0.0; 3]), "pixels have no area"),
        (Sample::new().doubles(MATRIX, &[1.0; 9]), "has the wrong length"),
        (Sample::new().short(277, 3).short(262, 2), "has 3 bands"),
        (Sample::new().short(262, 3), "with a palette"),
        (Sample::new().short(258, 12).short(339, 1), "samples of 12 bits"),
        (Sample::new().short(339, 5), "complex or untyped samples"),
        (Sample::new().short(259, 50000), "the TIFF is damaged: strip or tile 0"),
        (tiled().with(322, Field::Longs(vec![1 << 30])).short(323, 1).short(257, 6), "far wider"),
        (Sample::new().short(259, 34887), "compressed with LERC"),
        (Sample::new().short(259, 8), "the TIFF is damaged"),
        (Sample::new().short(257, 1), "a surface needs 2 by 2"),
        (Sample::new().with(NO_DATA, Field::Text("none")), "its no-data value is \"none\""),
        (size(u32::MAX), "is limited to"),
        (size(20_000), "fewer samples than the header claims"),
    ] {
        assert_refused(read("a.tif", sample.bytes()), problem);
    }
    assert_refused(read("a.tif", "a note"), "this is not a TIFF");
    assert_refused(read("a.tif", b"\x89PNG\r\n"), "this is a PNG picture");
}

#[test]
fn a_file_cut_anywhere_is_refused() {
    for whole in [mapped().keys(&[[1024, 1]], "a name").bytes(), tiled().bytes()] {
        for length in 2..whole.len() {
            assert_refused(read("a.tif", &whole[..length]), &format!("truncated at byte {length}"));
        }
    }
}

#[test]
fn one_strip_takes_no_memory_beside_its_heights() {
    let mut sample = Sample::of(2, [[0; 8]; 6], false).short(256, 1000).short(257, 1000);
    sample.chunks = vec![257_i64.to_le_bytes().repeat(1_000_000)];
    let bytes = sample.bytes();
    let used = allocation_counter::measure(|| {
        assert_eq!(read("a.tif", &bytes).unwrap().heights.last(), Some(&257.0));
    });
    assert!(used.bytes_max < 4_100_000, "{used:?}");
}

#[test]
fn a_tag_is_not_allocated_for_by_its_claim() {
    for (sample, tag) in [(mapped(), 273), (mapped(), SCALE), (Sample::of(1, [[0]; 6], true), 273)]
    {
        let mut bytes = sample.bytes();
        let (id, count) = match bytes[0] {
            b'M' => (u16::to_be_bytes(tag), 8_000_000_u32.to_be_bytes()),
            _ => (u16::to_le_bytes(tag), 8_000_000_u32.to_le_bytes()),
        };
        let entry = bytes[10..].chunks_mut(12).find(|it| it.starts_with(&id)).unwrap();
        entry[4..8].copy_from_slice(&count);
        let peak = peak_bytes(|| assert_refused(read("a.tif", &bytes), "copy or export it again"));
        assert!(peak < 1 << 20, "{peak}");
    }
}

#[test]
fn zstd_is_not_decoded_far_past_its_tile() {
    // A window of 64 MiB, and then blocks that each repeat a 7 for 128 KiB.
    let frame = [&[0x28, 0xb5, 0x2f, 0xfd, 0, 16 << 3][..], &[2, 0, 16, 7].repeat(600)].concat();
    let sample = one_tile(50000, <[u8]>::to_vec, &frame);
    let peak = peak_bytes(|| assert_eq!(heights_of(&sample), [Some(7.0); 80]));
    assert!(peak < 2 << 20, "{peak}");
    for (side, problem) in [(322, "far wider"), (323, "far taller")] {
        let length = if side == 322 { 1 << 21 } else { 1 << 30 };
        assert_refused(
            read("a.tif", sample.clone().with(side, Field::Longs(vec![length])).bytes()),
            problem,
        );
    }
}

#[test]
fn strips_may_share_their_bytes_but_not_read_many_for_nothing() {
    let rows = 1000;
    let sharing = |padding: usize| {
        let mut sample =
            Sample::of(1, [[0]; 6], false).short(257, rows).short(278, 1).short(259, 32773);
        // In PackBits 128 stands for nothing, and 254 for three of the next byte.
        let strip = [vec![128; padding], vec![254, 7]].concat();
        sample.chunks = vec![strip];
        sample.repeats = rows.into();
        read("a.tif", sample.bytes())
    };
    assert_eq!(sharing(0).unwrap().heights, [7.0; 3000]);
    assert_refused(sharing(10_000), "its strips or tiles overlap");
}

fn samples() -> Vec<Vec<u8>> {
    let plain = [mapped().keys(&[[1024, 1], [4096, 5703]], "a + b (ft)").bytes(), tiled().bytes()];
    let zstd = one_tile(50000, zstd, &Vec::from_iter((0..=255).map(|it| it % 23))).bytes();
    plain.into_iter().chain([zstd]).chain(COMPRESSIONS.map(|it| compressed(it, &ramp()))).collect()
}

proptest! {
    #![proptest_config(seeded())]

    #[test]
    fn damage_gives_a_sound_raster_or_is_refused(bytes in damaged(samples())) {
        assert_sound_or_refused("a.tif", &bytes);
    }
}
